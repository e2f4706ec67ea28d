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
// The build has the sanitizer, and supports gdb and perf.
inline constexpr const char* kKernelTools = "kernel-tools";
// The build notices a truncated file in its kernel cache, and makes it again.
inline constexpr const char* kSelfMendingCache = "self-mending-cache";
// The build compiles in memory when its kernel cache is full.
inline constexpr const char* kOptionalCache = "optional-cache";
inline constexpr const char* kSpirv = "spirv";

struct BundleFile {
  std::string path;
  // It is empty for a symlink.
  std::string sha256;
  std::uint64_t size = 0;
  bool executable = false;
  // It is empty for a regular file.
  std::string link;

  bool operator==(const BundleFile&) const = default;
};

// Whose compilers made a build. A `prebuilt` one was compiled by conda-forge.
enum class ToolchainKind { host, pinned, prebuilt };
inline Strings enum_spellings(ToolchainKind /*tag*/) {
  return {"host", "pinned", kChannel};
}

// How a bundle was built.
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
  // Returns a text such as "LLVM 16 static, portable".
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
  // The key is the family of distributions. The loader is always needed, and is not listed.
  std::map<std::string, Strings> packages;
};

// An absolute path into the bundle that is compiled into one of its files. It is rewritten wherever the
// bundle is put, and counts as zeros in the file's hash.
struct EmbeddedPath {
  std::string file;
  std::uint64_t offset = 0;
  std::uint64_t room = 0;
  // The part of the path that follows the bundle's folder.
  std::string tail;
};

// What is recorded about a bundle that was made of conda-forge's packages.
struct ChannelProvenance {
  Strings packages;
  std::vector<EmbeddedPath> own_paths;
  // The title of a licence that forbids redistribution. It is empty for free software.
  std::string restricted_by;
};

struct Manifest {
  std::string name;
  std::string title;
  std::string version;
  std::string cache_key;
  // It is empty for a kit.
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
  std::optional<ChannelProvenance> channel;
  // What its recipe says that it offers.
  Strings features;

  bool has_feature(std::string_view feature) const { return has(features, feature); }
  bool is_for_host() const { return !kit || kit->target.empty(); }
  std::uint64_t total_size() const;
  // Returns the name of its folder in the store: "pocl-6.0-" and 12 hex digits of a hash of the contents.
  std::string entry_name() const;
};

// Returns the 12 hex digits that end an entry's name. `use` takes them as a build's id.
std::string id_of_entry(const std::string& entry);

// Throws if its licence forbids export and import.
void refuse_redistribution(const Manifest& manifest);

std::string manifest_text(const Manifest& manifest);
// `origin` is for messages. Refuses a later format, and any path that would leave the bundle.
Manifest parse_manifest(std::string_view text, const std::string& origin);

}  // namespace clb
