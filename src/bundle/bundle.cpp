#include "bundle/bundle.hpp"

#include <unistd.h>

#include <future>
#include <set>

#include "archive/pack.hpp"
#include "archive/unpack.hpp"
#include "base/error.hpp"
#include "base/sha256.hpp"
#include "bundle/checksum.hpp"
#include "bundle/relocation.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

BundleFile describe_without_hash(const fs::path& folder, const std::string& name) {
  const fs::path path = folder / name;
  const auto status = fs::symlink_status(path);
  if (fs::is_symlink(status)) return {.path = name, .link = fs::read_symlink(path)};
  if (!fs::is_regular_file(status)) return {.path = name};
  return {.path = name,
          .size = fs::file_size(path),
          .executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none};
}

Strings names_under(const fs::path& folder) {
  Strings names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!fs::is_directory(entry.symlink_status())) names.push_back(entry.path().lexically_relative(folder));
  }
  std::erase(names, kManifestName);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

std::vector<BundleFile> describe_files(const fs::path& folder) {
  constexpr std::uint64_t kMinSizeForThread = std::uint64_t{32} << 20U;
  std::vector<BundleFile> files;
  std::vector<std::future<std::string>> hashes;
  for (const auto& name : names_under(folder)) {
    const BundleFile& file = files.emplace_back(describe_without_hash(folder, name));
    const auto hash = [path = folder / name] { return sha256_of_file(path); };
    hashes.push_back(file.size >= kMinSizeForThread ? std::async(hash)
                                                    : std::async(std::launch::deferred, hash));
  }
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (files[at].link.empty()) files[at].sha256 = hashes[at].get();
  }
  return files;
}

Manifest read_manifest(const fs::path& folder) {
  return parse_manifest(read_file(folder / kManifestName), folder / kManifestName);
}

Manifest read_packed_manifest(const fs::path& file) {
  const auto text = read_first_entry(file, kManifestName, kSmallFileLimit);
  if (!text)
    throw Error("{} is not a clbootstrap bundle: it does not start with {}", file.string(), kManifestName);
  return parse_manifest(*text, "the manifest of " + file.string());
}

Strings bundle_damage(const fs::path& folder, const Manifest& manifest, CheckDepth depth) {
  Strings damage;
  for (const auto& expected : manifest.files) {
    if (!path_exists(folder / expected.path)) {
      damage.push_back(expected.path + " is missing");
      continue;
    }
    BundleFile actual = describe_without_hash(folder, expected.path);
    actual.sha256 = expected.sha256;
    if (actual != expected || (depth == CheckDepth::contents && actual.link.empty() &&
                               hash_of_bundle_file(folder, expected.path, manifest) != expected.sha256)) {
      damage.push_back(expected.path + " was changed");
    }
  }
  return damage;
}

void copy_bundle(const fs::path& folder, const Manifest& manifest, const fs::path& copy, bool share_files) {
  make_folders(copy);
  // Symlinks are made last, so that no file is written through one.
  for (const bool links : {false, true}) {
    for (const auto& file : manifest.files) {
      if (file.link.empty() == links) continue;
      const fs::path path = copy / file.path;
      if (fs::weakly_canonical(path.parent_path()) != (fs::canonical(copy) / file.path).parent_path())
        throw Error("the {} bundle is damaged: {} lies behind a link", manifest.title, file.path);
      make_folders(path.parent_path());
      if (links) {
        fs::create_symlink(file.link, path);
      } else {
        if (!share_files || link((folder / file.path).c_str(), path.c_str()) != 0)
          fs::copy_file(folder / file.path, path);
        fs::permissions(path, static_cast<fs::perms>(file.executable ? 0755 : 0644));
      }
    }
  }
  refuse_escaping_links(copy);
  write_durably(copy / kManifestName, manifest_text(manifest));
}

void pack_bundle(const fs::path& folder, const fs::path& file) {
  Strings names{kManifestName};
  for (const auto& entry : read_manifest(folder).files) names.push_back(entry.path);
  pack(folder, names, file);
  append_checksum(file);
}

Manifest unpack_bundle(const fs::path& file, const fs::path& folder) {
  Manifest manifest = read_packed_manifest(file);
  // The listed sizes are limited too, since every listed file is read even if many are hard links to one.
  std::uint64_t room = UnpackLimits{}.bytes;
  for (const auto& entry : manifest.files) {
    if (entry.size > room) {
      throw Error("the files of {} are over the limit of {}", file.string(),
                  human_size(UnpackLimits{}.bytes));
    }
    room -= entry.size;
  }
  unpack(file, folder);
  Strings damage = bundle_damage(folder, manifest, CheckDepth::contents);
  std::set<std::string> listed;
  for (const auto& entry : manifest.files) listed.insert(entry.path);
  for (const auto& name : names_under(folder)) {
    if (!listed.contains(name)) damage.push_back(name + " is not in its manifest");
  }
  if (manifest_text(read_manifest(folder)) != manifest_text(manifest))
    damage.emplace_back("it has two manifests");
  if (!damage.empty()) throw Error("the {} bundle is damaged: {}", manifest.title, listing(damage, 3));
  return manifest;
}

}  // namespace clb
