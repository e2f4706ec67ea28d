#include "os/trust.hpp"

#include <sys/stat.h>

#include <deque>

#include "os/access.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/writers.hpp"

namespace clb {
namespace {

// The part of a path through which another user could get in.
struct Weakness {
  fs::path path;
  std::string reason;
  // The argument of chmod that mends it, if one does.
  std::string mode_change;
};

enum class FreeName { allowed, refused };

std::vector<fs::path>& vouched_folders() {
  static std::vector<fs::path> folders;
  return folders;
}

bool is_vouched_for(const fs::path& path) {
  return std::ranges::any_of(vouched_folders(), [&](const fs::path& folder) {
    return is_within(path, folder) || is_within(folder, path);
  });
}

std::optional<Weakness> weakness_of(const fs::path& path, const struct stat& status) {
  const bool is_link = S_ISLNK(status.st_mode);
  const bool is_open = !is_link && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
  if ((status.st_uid == 0 && !is_open) || is_vouched_for(path)) return std::nullopt;
  if (status.st_uid != 0) {
    return Weakness{path, (is_link ? "is a symlink made by the user " : "belongs to the user ") +
                              name_of_user(status.st_uid)};
  }
  if ((status.st_mode & S_IWOTH) != 0) return Weakness{path, "can be written by anyone", "go-w"};
  const auto writer = group_writer(path, status);
  return writer ? std::optional(Weakness{path, "can be written by " + *writer, "g-w"}) : std::nullopt;
}

// Resolves the path as the kernel would, and judges every folder and link on the way.
std::optional<Weakness> weakness_on_way_to(const fs::path& path, FreeName free_name) {
  constexpr int kMostLinks = 40;
  const fs::path whole = fs::absolute(path);
  std::deque<fs::path> ahead(whole.begin(), whole.end());
  fs::path at;
  // Set while `at` is a sticky folder that others can add names to.
  std::optional<Weakness> shared;
  for (int links = 0; !ahead.empty();) {
    const fs::path name = ahead.front();
    ahead.pop_front();
    if (name.empty() || name == ".") continue;
    const fs::path next = name == ".." ? at.parent_path() : at / name;
    struct stat status {};
    if (lstat(next.c_str(), &status) != 0) return free_name == FreeName::allowed ? std::nullopt : shared;
    auto weakness = weakness_of(next, status);
    const bool is_roots_folder = S_ISDIR(status.st_mode) && status.st_uid == 0;
    if (weakness && is_roots_folder && (status.st_mode & S_ISVTX) != 0) {
      // It is open on purpose, as /tmp is.
      weakness->mode_change.clear();
    } else if (weakness) {
      // Others may need to write there, and for a parent it is enough that they cannot replace our names.
      if (is_roots_folder && !ahead.empty() && !ahead.front().empty()) weakness->mode_change = "+t";
      return weakness;
    }
    if (S_ISLNK(status.st_mode)) {
      if (++links > kMostLinks) return Weakness{next, "is in a loop of symlinks"};
      std::error_code gone;
      const fs::path target = fs::read_symlink(next, gone);
      ahead.insert(ahead.begin(), target.begin(), target.end());
    } else {
      at = next;
      shared = std::move(weakness);
    }
  }
  return shared;
}

std::optional<Weakness> weakness_below(const fs::path& folder) {
  for (const auto& path : list_folder(folder)) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) continue;
    auto weakness =
        S_ISLNK(status.st_mode) ? weakness_on_way_to(path, FreeName::refused) : weakness_of(path, status);
    // A private folder is another run's scratch space, which holds whatever a build put there.
    if (!weakness && S_ISDIR(status.st_mode) && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
      weakness = weakness_below(path);
    if (weakness) return weakness;
  }
  return std::nullopt;
}

Error distrust(const std::string& subject, const Weakness& weakness) {
  Error error("root does not trust {}, since {} {}", subject, weakness.path.string(), weakness.reason);
  if (!weakness.mode_change.empty()) {
    error.hints.push_back(fmt::format("to close it: {}{}", variable("SUDO_UID") ? "sudo " : "",
                                      shell_command({"chmod", weakness.mode_change, weakness.path})));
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
    vouched_folders().push_back(fs::absolute(folder));
    vouched_folders().push_back(fs::weakly_canonical(fs::absolute(folder), unreadable));
  }
}

void refuse_untrusted_folder(const fs::path& folder, const PathRole& role,
                             const std::vector<fs::path>& parts) {
  if (!is_root()) return;
  auto weakness = weakness_on_way_to(folder, FreeName::allowed);
  for (const auto& part : parts) {
    if (!weakness) weakness = weakness_on_way_to(folder / part, FreeName::allowed);
    std::error_code missing;
    if (!weakness) weakness = weakness_below(fs::canonical(folder / part, missing));
  }
  if (!weakness) return;
  Error error = distrust(fmt::format("{} {}", role.noun, folder.string()), *weakness);
  if (role.can_stay_with_user && belongs_to_caller(weakness->path))
    error.hints.emplace_back("run this without sudo: clbootstrap asks for root only where it needs it");
  error.hints.push_back(fmt::format("{}{}", error.hints.empty() ? "" : "or ", role.way_out));
  throw UntrustedPath(std::move(error).hint("or, if whoever can write there may act as root, pass --trust {}",
                                            shell_quote(folder.string())),
                      weakness->path);
}

void refuse_untrusted_file(const fs::path& file) {
  if (!is_root()) return;
  if (const auto weakness = weakness_on_way_to(file, FreeName::refused))
    throw UntrustedPath(distrust(file, *weakness), weakness->path);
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
  const auto weakness = weakness_on_way_to(folder, FreeName::refused);
  struct stat status {};
  std::error_code ignored;
  return !weakness ||
         (fs::equivalent(weakness->path, folder, ignored) && lstat(weakness->path.c_str(), &status) == 0 &&
          status.st_uid == 0 && (status.st_mode & S_ISVTX) != 0);
}

bool is_trusted_file(const fs::path& file) {
  return !is_root() || !weakness_on_way_to(file, FreeName::refused);
}

bool is_own_file(const fs::path& file) {
  struct stat status {};
  return is_trusted_file(file) && lstat(file.c_str(), &status) == 0 && status.st_uid == geteuid();
}

}  // namespace clb
