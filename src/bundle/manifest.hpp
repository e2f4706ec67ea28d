// A bundle is one relocatable tree, described by the manifest.json at its top. docs/reference/formats.md has
// the fields.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "recipe/recipe.hpp"

namespace clb {

namespace fs = std::filesystem;

inline constexpr const char* kManifestName = "manifest.json";

// The features that the tool asks about. A recipe may declare others.
inline constexpr const char* kOurCompiler = "our-compiler";
// The sanitizer, and the support for gdb and perf.
inline constexpr const char* kKernelTools = "kernel-tools";
// It notices a cached file that is cut short, and makes it again.
inline constexpr const char* kSelfMendingCache = "self-mending-cache";
// It builds in memory when its kernel cache is full.
inline constexpr const char* kOptionalCache = "optional-cache";
inline constexpr const char* kSpirv = "spirv";

struct BundleFile {
  std::string path;
  // Empty for a symlink.
  std::string sha256;
  std::uint64_t size = 0;
  bool executable = false;
  // Empty for a regular file.
  std::string link;

  bool operator==(const BundleFile&) const = default;
};

// Whose compilers made a build. A `prebuilt` one was compiled by conda-forge.
enum class ToolchainKind { host, pinned, prebuilt };
inline Strings enum_spellings(ToolchainKind /*tag*/) {
  return {"host", "pinned", kChannel};
}

// How it was built.
struct Provenance {
  bool tested = false;
  bool vanilla = false;
  std::string source_sha256;
  std::string distribution;
  // LLVM's major version. It is empty for a build without LLVM.
  std::string llvm;
  LinkMode link = LinkMode::unspecified;
  CpuChoice cpu;
  Strings patches;
  Variables switches;
  Variables tool_versions;

  bool is_patched() const { return !vanilla && !patches.empty(); }
  ToolchainKind toolchain() const;
  // "LLVM 16 static, portable"
  std::string summary() const;
};

// What a machine must have to run it.
struct Needs {
  std::string architecture;
  std::string glibc;
  Strings cpu_features;
  // The SONAMEs that the ICD library links.
  Strings libraries;
  Strings tools;
  // By family of distributions. The loader is always needed, and is not listed.
  std::map<std::string, Strings> packages;
};

// A place in a file that names a path in the bundle's own folder. It is written anew wherever the bundle is
// put, and counts as zeros in the file's hash.
struct OwnPath {
  std::string file;
  std::uint64_t offset = 0;
  std::uint64_t room = 0;
  // What follows the folder.
  std::string tail;
};

// Of a bundle that was made of conda-forge's packages.
struct ChannelOrigin {
  Strings packages;
  std::vector<OwnPath> own_paths;
  // The title of a licence that forbids passing it on. Empty for free software.
  std::string restricted_by;
};

struct Manifest {
  std::string name;
  std::string title;
  std::string version;
  std::string cache_key;
  // Empty for a kit.
  Runtime runtime;
  // The ICD library, or a kit's main one, as a path in the bundle.
  std::string library;
  Provenance built;
  Needs needs;
  Strings licenses;
  // Sorted by path, without the manifest itself.
  std::vector<BundleFile> files;
  std::optional<Kit> kit;
  // Recipes that must be installed with it.
  Strings depends;
  std::optional<ChannelOrigin> channel;
  // What its recipe says that it offers.
  Strings features;

  bool has_feature(std::string_view feature) const { return has(features, feature); }
  bool is_for_host() const { return !kit || kit->target.empty(); }
  std::uint64_t total_size() const;
  // "pocl-6.0-" and 12 hex digits that follow from the contents: its folder in the store.
  std::string entry_name() const;
};

// The 12 hex digits that end an entry's name, by which `use` knows a build.
std::string id_of_entry(const std::string& entry);

// Throws if its licence forbids export and import.
void refuse_passing_on(const Manifest& manifest);

std::string manifest_text(const Manifest& manifest);
// `origin` is for messages. Refuses a later format, and any path that would leave the bundle.
Manifest parse_manifest(std::string_view text, const std::string& origin);

}  // namespace clb
