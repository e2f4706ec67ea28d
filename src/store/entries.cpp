#include "store/entries.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <set>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "bundle/relocation.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

bool is_entry_name(const std::string& name) {
  const Strings parts = split(name, '-');
  return parts.size() >= 3 && Version::parse(parts[parts.size() - 2]) && parts.back().size() == 12 &&
         parts.back().find_first_not_of("0123456789abcdef") == std::string::npos;
}

void sync_tree(const fs::path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink()) sync_path(entry);
  }
  sync_path(folder);
}

void move_into_store(const fs::path& tree, const fs::path& destination) {
  if (!path_exists(destination)) return rename_durably(tree, destination);
  // An exchange leaves no moment without the entry. Not every file system can do one.
  if (renameat2(AT_FDCWD, tree.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0) {
    return sync_path(destination.parent_path());
  }
  for (const auto& file : fs::recursive_directory_iterator(tree)) {
    const fs::path counterpart = destination / file.path().lexically_relative(tree);
    if (fs::is_directory(file.symlink_status())) {
      make_folders(counterpart);
    } else {
      rename_durably(file, counterpart);
    }
  }
}

Error changed_since_plan(const fs::path& bundle) {
  return Error("{} has changed since the plan was made", bundle.string());
}

Manifest stage_archive(const fs::path& file, const std::string& sha256, const fs::path& tree) {
  const fs::path copy = tree.parent_path() / "bundle.tar.zst";
  std::error_code error;
  fs::copy_file(file, copy, error);
  if (error) throw Error("cannot copy {} into the prefix: {}", file.string(), error.message());
  if (sha256_of_file(copy) != sha256) throw changed_since_plan(file);
  make_folders(tree);
  return unpack_bundle(copy, tree);
}

Manifest stage_folder(const fs::path& folder, const std::string& sha256, const fs::path& tree) {
  Manifest manifest = read_manifest(folder);
  if (sha256_of(manifest_text(manifest)) != sha256) throw changed_since_plan(folder);
  // A bundle that this user has just unpacked and hashed, where no other user can change it, need not be
  // copied and hashed again.
  const bool is_private = is_owned_by_this_user(folder / kManifestName);
  copy_bundle(folder, manifest, tree, is_private);
  if (!bundle_damage(tree, manifest, is_private ? CheckDepth::sizes : CheckDepth::contents).empty())
    throw changed_since_plan(folder);
  return manifest;
}

// `line` is from /proc/PID/maps. Its path alone proves nothing, since a container may have another copy of
// the entry at the same path, or this copy at another path.
bool maps_file_of(const std::string& line, const fs::path& folder) {
  const std::string marker = "/" + folder.filename().string() + "/";
  const auto at = line.rfind(marker);
  struct stat file {};
  if (at == std::string::npos || stat((folder / line.substr(at + marker.size())).c_str(), &file) != 0)
    return false;
  // Only the inode's low bits are compared. Overlays and Btrfs report another device to stat, and an overlay
  // may also change the high bits.
  const auto inode = parse_integer(words(line).at(4));
  return !inode || static_cast<std::uint32_t>(*inode) == static_cast<std::uint32_t>(file.st_ino);
}

}  // namespace

Strings list_entries(const Prefix& prefix) {
  Strings names;
  for (const auto& folder : list_folder(prefix.store())) {
    if (is_entry_name(folder.filename())) names.push_back(folder.filename());
  }
  return names;
}

std::optional<Manifest> entry_manifest(const Prefix& prefix, const std::string& entry) {
  try {
    return read_manifest(prefix.store() / entry);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Strings entry_damage(const Prefix& prefix, const std::string& entry, CheckDepth depth) {
  const fs::path folder = prefix.store() / entry;
  const auto manifest = entry_manifest(prefix, entry);
  if (!manifest) return {path_exists(folder) ? "its manifest cannot be read" : "its folder is gone"};
  if (manifest->entry_name() != entry) return {"its manifest was changed"};
  Strings damage = bundle_damage(folder, *manifest, depth);
  if (damage.empty() && !is_relocated(folder, *manifest))
    damage.emplace_back("it was moved from another folder");
  return damage;
}

void add_entry(const Prefix& prefix, const fs::path& file, const std::string& sha256,
               const std::string& entry) {
  const fs::path destination = prefix.store() / entry;
  if (entry_damage(prefix, entry, CheckDepth::contents).empty()) return;

  const TempFolder staging(prefix.records(), Prefix::kScratchPrefix);
  const fs::path tree = staging.path() / "tree";
  const Manifest manifest =
      fs::is_directory(file) ? stage_folder(file, sha256, tree) : stage_archive(file, sha256, tree);
  if (manifest.entry_name() != entry) throw Error("{} does not hold {}", file.string(), entry);
  relocate_bundle(tree, manifest, destination);
  sync_tree(tree);
  make_folders(prefix.store());
  move_into_store(tree, destination);
}

bool remove_entry(const Prefix& prefix, const std::string& entry) {
  const fs::path folder = prefix.store() / entry;
  if (const auto manifest = entry_manifest(prefix, entry)) {
    const fs::path real_folder = fs::canonical(folder);
    std::set<fs::path> subfolders;
    for (const auto& file : manifest->files) {
      // Nothing is deleted through a symlink that someone has put in a subfolder's place.
      const fs::path path = real_folder / file.path;
      if (fs::weakly_canonical(path.parent_path()) == path.parent_path()) fs::remove(path);
      for (fs::path at = path.parent_path(); at != real_folder; at = at.parent_path()) subfolders.insert(at);
    }
    std::for_each(subfolders.rbegin(), subfolders.rend(), remove_if_empty);
    // The manifest goes last, so that a later run can finish the job if this one is killed.
    fs::remove(folder / kManifestName);
  }
  return remove_if_empty(folder) || !path_exists(folder);
}

std::optional<pid_t> entry_user(const Prefix& prefix, const std::string& entry) {
  const fs::path folder = prefix.store() / entry;
  for (const auto& process : list_folder("/proc")) {
    const auto id = parse_integer(process.filename().string());
    if (!id) continue;
    for (const auto& line : lines(try_read_file(process / "maps").value_or(""))) {
      if (maps_file_of(line, folder)) return static_cast<pid_t>(*id);
    }
  }
  return std::nullopt;
}

}  // namespace clb
