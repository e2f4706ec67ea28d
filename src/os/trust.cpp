#include "os/trust.hpp"

#include <sys/stat.h>

#include <deque>

#include "os/access.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/writers.hpp"

namespace clb {
namespace {

// The part of a path that another user could change.
struct UnsafePath {
  fs::path path;
  std::string reason;
  // The argument of chmod that fixes it, if one does.
  std::string mode_change;
};

enum class FreeName { allowed, refused };

std::vector<fs::path>& explicitly_trusted_folders() {
  static std::vector<fs::path> folders;
  return folders;
}

bool is_explicitly_trusted(const fs::path& path) {
  return std::ranges::any_of(explicitly_trusted_folders(), [&](const fs::path& folder) {
    return is_within(path, folder) || is_within(folder, path);
  });
}

std::optional<UnsafePath> check_owner_and_mode(const fs::path& path, const struct stat& status) {
  const bool is_link = S_ISLNK(status.st_mode);
  const bool is_open = !is_link && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
  if ((status.st_uid == 0 && !is_open) || is_explicitly_trusted(path)) return std::nullopt;
  if (status.st_uid != 0) {
    return UnsafePath{path, (is_link ? "is a symlink made by the user " : "belongs to the user ") +
                                name_of_user(status.st_uid)};
  }
  if ((status.st_mode & S_IWOTH) != 0) return UnsafePath{path, "can be written by anyone", "go-w"};
  const auto writer = group_writer(path, status);
  return writer ? std::optional(UnsafePath{path, "can be written by " + *writer, "g-w"}) : std::nullopt;
}

// Resolves the path as the kernel would, and checks every folder and link on the way.
std::optional<UnsafePath> find_unsafe_ancestor(const fs::path& path, FreeName free_name) {
  constexpr int kMaxLinks = 40;
  const fs::path whole = fs::absolute(path);
  std::deque<fs::path> ahead(whole.begin(), whole.end());
  fs::path at;
  // Set while `at` is a sticky folder that others can add names to.
  std::optional<UnsafePath> shared;
  for (int links = 0; !ahead.empty();) {
    const fs::path name = ahead.front();
    ahead.pop_front();
    if (name.empty() || name == ".") continue;
    const fs::path next = name == ".." ? at.parent_path() : at / name;
    struct stat status {};
    if (lstat(next.c_str(), &status) != 0) return free_name == FreeName::allowed ? std::nullopt : shared;
    auto unsafe = check_owner_and_mode(next, status);
    const bool is_roots_folder = S_ISDIR(status.st_mode) && status.st_uid == 0;
    if (unsafe && is_roots_folder && (status.st_mode & S_ISVTX) != 0) {
      // It is open on purpose, as /tmp is.
      unsafe->mode_change.clear();
    } else if (unsafe) {
      // Other users may need to write to this parent folder. The sticky bit is enough to keep them from
      // replacing our files.
      if (is_roots_folder && !ahead.empty() && !ahead.front().empty()) unsafe->mode_change = "+t";
      return unsafe;
    }
    if (S_ISLNK(status.st_mode)) {
      if (++links > kMaxLinks) return UnsafePath{next, "is in a loop of symlinks"};
      std::error_code gone;
      const fs::path target = fs::read_symlink(next, gone);
      ahead.insert(ahead.begin(), target.begin(), target.end());
    } else {
      at = next;
      shared = std::move(unsafe);
    }
  }
  return shared;
}

std::optional<UnsafePath> find_unsafe_descendant(const fs::path& folder) {
  for (const auto& path : list_folder(folder)) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) continue;
    auto unsafe = S_ISLNK(status.st_mode) ? find_unsafe_ancestor(path, FreeName::refused)
                                          : check_owner_and_mode(path, status);
    // A private folder is another run's scratch space, which holds whatever a build put there.
    if (!unsafe && S_ISDIR(status.st_mode) && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
      unsafe = find_unsafe_descendant(path);
    if (unsafe) return unsafe;
  }
  return std::nullopt;
}

Error untrusted_error(const std::string& subject, const UnsafePath& unsafe) {
  Error error("root does not trust {}, since {} {}", subject, unsafe.path.string(), unsafe.reason);
  if (!unsafe.mode_change.empty()) {
    error.hints.push_back(fmt::format("to close it: {}{}", variable("SUDO_UID") ? "sudo " : "",
                                      shell_command({"chmod", unsafe.mode_change, unsafe.path})));
  }
  return error;
}

bool belongs_to_caller(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && status.st_uid != 0 &&
         variable("SUDO_UID") == std::to_string(status.st_uid);
}

}  // namespace

void trust_folders(const std::vector<fs::path>& folders) {
  for (const auto& folder : folders) {
    std::error_code unreadable;
    explicitly_trusted_folders().push_back(fs::absolute(folder));
    explicitly_trusted_folders().push_back(fs::weakly_canonical(fs::absolute(folder), unreadable));
  }
}

void refuse_untrusted_folder(const fs::path& folder, const PathRole& role,
                             const std::vector<fs::path>& parts) {
  if (!is_root()) return;
  auto unsafe = find_unsafe_ancestor(folder, FreeName::allowed);
  for (const auto& part : parts) {
    if (!unsafe) unsafe = find_unsafe_ancestor(folder / part, FreeName::allowed);
    std::error_code missing;
    if (!unsafe) unsafe = find_unsafe_descendant(fs::canonical(folder / part, missing));
  }
  if (!unsafe) return;
  Error error = untrusted_error(fmt::format("{} {}", role.noun, folder.string()), *unsafe);
  if (role.can_stay_with_user && belongs_to_caller(unsafe->path))
    error.hints.emplace_back("run this without sudo: clbootstrap asks for root only where it needs it");
  error.hints.push_back(fmt::format("{}{}", error.hints.empty() ? "" : "or ", role.alternative));
  throw UntrustedPath(std::move(error).hint("or, if whoever can write there may act as root, pass --trust {}",
                                            shell_quote(folder.string())),
                      unsafe->path);
}

void refuse_untrusted_file(const fs::path& file) {
  if (!is_root()) return;
  if (const auto unsafe = find_unsafe_ancestor(file, FreeName::refused))
    throw UntrustedPath(untrusted_error(file, *unsafe), unsafe->path);
}

void make_trusted_folders(const fs::path& folder) {
  for (const auto& missing : missing_folders(folder)) {
    if (!is_safe_for_scratch(missing.parent_path())) refuse_untrusted_file(missing);
    make_folders(missing);
  }
  refuse_untrusted_file(folder);
}

bool is_safe_for_scratch(const fs::path& folder) {
  if (!is_root()) return true;
  const auto unsafe = find_unsafe_ancestor(folder, FreeName::refused);
  struct stat status {};
  std::error_code ignored;
  return !unsafe ||
         (fs::equivalent(unsafe->path, folder, ignored) && lstat(unsafe->path.c_str(), &status) == 0 &&
          status.st_uid == 0 && (status.st_mode & S_ISVTX) != 0);
}

bool is_trusted_file(const fs::path& file) {
  return !is_root() || !find_unsafe_ancestor(file, FreeName::refused);
}

bool is_owned_by_this_user(const fs::path& file) {
  struct stat status {};
  return is_trusted_file(file) && lstat(file.c_str(), &status) == 0 && status.st_uid == geteuid();
}

}  // namespace clb
