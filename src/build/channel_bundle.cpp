#include "build/channel_bundle.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>

#include "archive/unpack.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"
#include "build/elf_names.hpp"
#include "bundle/relocation.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/temp_folder.hpp"

namespace clb {
namespace {

constexpr const char* kPathsFile = "info/paths.json";

bool matches_any(const Strings& patterns, const std::string& path) {
  return std::ranges::any_of(
      patterns, [&](const auto& pattern) { return fnmatch(pattern.c_str(), path.c_str(), 0) == 0; });
}

// A .conda file is a zip of two tar files. A .tar.bz2 package is a single tar file.
void unpack_package(const fs::path& file, const fs::path& tree, const EntryFilter& wanted) {
  if (file.extension() != ".conda") return unpack_chosen(file, tree, wanted);
  const TempFolder halves(tree.parent_path(), "package-");
  unpack_chosen(file, halves.path(), [](const std::string& name) { return name.ends_with(".tar.zst"); });
  for (const auto& half : list_folder(halves.path())) unpack_chosen(half, tree, wanted);
}

void add_package(const PinnedPackage& package, const fs::path& file, const fs::path& tree,
                 const ChannelRecipe& channel, ChannelProvenance& origin) {
  unpack_package(file, tree, [&](const std::string& name) {
    return name == kPathsFile || name.starts_with("info/licenses/") || matches_any(channel.keep, name) ||
           matches_any(channel.keep_unchanged, name);
  });
  if (path_exists(tree / "info/licenses")) {
    make_folders(tree / "licenses");
    fs::rename(tree / "info/licenses", tree / "licenses" / package.name);
  }
  const Json listed = Json::parse(read_file(tree / kPathsFile));
  fs::remove_all(tree / "info");
  for (const auto& entry : listed.at("paths")) {
    const std::string path = entry.at("_path");
    if (!entry.contains("prefix_placeholder") || !fs::is_regular_file(fs::symlink_status(tree / path)))
      continue;
    if (entry.value("file_mode", "text") != "binary" || matches_any(channel.keep_unchanged, path))
      throw Error("{} of {} names the folder that it is installed in, in a way that cannot be rewritten",
                  path, package.name);
    for (auto& place : blank_embedded_paths(tree, path, entry["prefix_placeholder"]))
      origin.own_paths.push_back(std::move(place));
  }
}

void make_libraries_private(const fs::path& tree, const ChannelRecipe& channel, const std::string& tag) {
  std::map<fs::path, std::string> sonames;
  Strings needed_by_name;
  for (const auto& entry : fs::recursive_directory_iterator(tree)) {
    const auto names = fs::is_regular_file(entry.symlink_status()) ? read_elf_names(entry) : std::nullopt;
    if (!names) continue;
    if (matches_any(channel.keep_unchanged, entry.path().lexically_relative(tree))) {
      append_new(needed_by_name, without(names->needed, channel.host_libraries));
    } else {
      sonames[entry.path()] = names->soname;
    }
  }
  Strings libraries;
  for (const auto& [file, soname] : sonames) {
    if (!soname.empty() && !has(needed_by_name, soname)) libraries.push_back(soname);
  }
  for (const auto& [file, soname] : sonames) {
    make_names_private(file, libraries, tag);
    const fs::path by_new_name = file.parent_path() / private_name(soname, tag);
    // A package may hold two copies of a library.
    if (!has(libraries, soname) || path_exists(by_new_name)) continue;
    // If it kept its old file name, it would be loaded in place of the host's library.
    if (has(channel.host_libraries, file.filename().string())) {
      fs::rename(file, by_new_name);
    } else {
      fs::create_symlink(file.filename(), by_new_name);
    }
  }
}

// Returns three characters to replace "lib" in a library's name. The first is a digit, which no other
// library's name starts with.
std::string tag_for(const std::string& digest) {
  constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const std::uint64_t number = std::stoull(digest.substr(0, 12), nullptr, 16);
  return {kLetters[number % 10], kLetters[number / 10 % kLetters.size()],
          kLetters[number / 1000 % kLetters.size()]};
}

void edit_library(const fs::path& library, const ChannelRelease& release, const std::string& tag) {
  std::vector<ByteEdit> edits = release.edits;
  if (!release.cache_stamp.empty())
    edits.push_back({release.cache_stamp, private_name(release.cache_stamp, tag)});
  const std::string bytes = edits.empty() ? "" : read_file(library, fs::file_size(library));
  for (const auto& edit : edits) {
    const auto at = bytes.find(edit.find);
    if (at == std::string::npos || at != bytes.rfind(edit.find))
      throw Error("{} does not hold exactly once what its recipe's `edits` and `cache_stamp` look for",
                  library.filename().string());
    Descriptor(library, O_WRONLY).write_at(at, edit.put);
  }
}

std::string in_utf8(std::string text, const std::string& encoding) {
  constexpr std::size_t kMaxUtf8Length = 4;
  std::string result(text.size() * kMaxUtf8Length, '\0');
  char* from = text.data();
  char* to = result.data();
  std::size_t unread = text.size();
  std::size_t room = result.size();
  iconv_t conversion = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(conversion) == -1)
    throw Error("this host cannot read text in {}", encoding);
  iconv(conversion, &from, &unread, &to, &room);
  iconv_close(conversion);
  if (unread > 0) throw Error("the licence is not in {}", encoding);
  return result.substr(0, result.size() - room);
}

}  // namespace

PackedBundle make_channel_bundle(const ChannelSpec& spec, const ChannelCache& cache, const fs::path& folder) {
  const fs::path tree = folder / "tree";
  make_folders(tree);
  Manifest manifest = spec.partial_manifest();
  for (const auto& package : spec.pinned->packages)
    add_package(package, cache.file_of(package), tree, spec.recipe->channel, manifest.channel.value());
  if (!path_exists(tree / manifest.library))
    throw Error("the packages of {} have no {} among the files that its recipe keeps", spec.label(),
                manifest.library);

  const std::string tag = tag_for(manifest.cache_key);
  make_libraries_private(tree, spec.recipe->channel, tag);
  edit_library(tree / manifest.library, *spec.release, tag);
  manifest.files = describe_files(tree);
  for (const auto& file : manifest.files) {
    if (file.path.starts_with("licenses/")) manifest.licenses.push_back(file.path);
  }
  write_file(tree / kManifestName, manifest_text(manifest));
  return {tree, sha256_of(manifest_text(manifest)), manifest};
}

std::string fetch_license_text(const ChannelSpec& spec, const ChannelCache& cache, const FetchPolicy& policy,
                               Reporter& reporter) {
  const License& license = spec.recipe->channel.license.value();
  PinnedPackages holder = *spec.pinned;
  std::erase_if(holder.packages,
                [&](const PinnedPackage& package) { return package.name != license.package; });
  if (holder.packages.empty())
    throw Error("{}, which has the licence of {}, is not pinned", license.package, spec.label());
  const Lock lock(cache.lock_file(), reporter);
  cache.download(holder, policy, spec.fetch_command(), reporter);
  const TempFolder scratch;
  make_folders(scratch.path() / "tree");
  unpack_package(cache.file_of(holder.packages.front()), scratch.path() / "tree",
                 [&](const std::string& name) { return name == license.file; });
  return replace_all(in_utf8(read_file(scratch.path() / "tree" / license.file), license.encoding), "\r", "");
}

}  // namespace clb
