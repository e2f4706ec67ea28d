#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"
#include "recipe/build_modes.hpp"
#include "recipe/pins.hpp"

namespace clb {

using Variables = std::map<std::string, std::string>;

struct LlvmRange {
  int min = 0;
  int max = 0;
  int preferred = 0;
  // Other LLVMs give a poorer build, so the pinned tool chain is better than one of them.
  bool only_preferred = false;

  bool accepts(int llvm_major) const { return min <= llvm_major && llvm_major <= max; }
  std::string text() const;
};

// Each location has its own hash, since two places may serve one release as different bytes.
struct Source {
  // The hash of the archive. With `debian_binary` it is the hash of the files in it: see digest_of_files.
  std::string sha256;
  // Either a URL, or a Debian source package.
  std::string url;
  std::string debian_package;
  std::string debian_suite;
  // It is empty unless the release is made of several projects. Sources of one part are alternatives.
  std::string part;
  // A binary package that holds the patched source, and the path of the source archive in that package.
  std::string debian_binary;
  std::string debian_archive;
};

struct Release {
  Version version;
  // Whether this project has built and verified it.
  bool tested = false;
  // Our patches are for another release, so this one is built only when --vanilla asks for upstream's.
  bool vanilla_only = false;
  // The architectures that our patches are for. An empty list means all.
  Strings patched_on;
  std::optional<LlvmRange> llvm;
  // Whether its rules can link LLVM statically.
  bool static_llvm = false;
  // The OpenCL version that the loader's development files must offer. It is unset if the release builds
  // without them.
  std::optional<Version> loader;
  std::vector<Source> sources;
  // These are only unpacked, and only if a rule asks for them. Their `part` is their name.
  std::vector<Source> extra_sources;
  // The key is the architecture.
  std::map<std::string, PinnedPackages> toolchains;
  // The distributions, such as "debian-12", whose own tool chain is known to build it. An empty list means
  // all.
  Strings host_toolchain_on;

  bool needs_vanilla_on(const std::string& architecture) const {
    return vanilla_only || !(patched_on.empty() || has(patched_on, architecture));
  }
  // Returns the parts in the order in which they are built.
  Strings parts() const;
  Strings extra_names() const;
  // `part` names a part or an extra source.
  std::vector<Source> sources_of(const std::string& part) const;
};

Strings pins_of(const std::vector<Source>& sources);

// Text that a file of the build folder must hold once CMake has run.
struct Expectation {
  std::string file;
  std::string contains;
  std::string problem;
};

// What one rule gives, or all the rules that apply, merged. Placeholders are not yet filled.
struct BuildSettings {
  Strings patches;
  // The patches without which it does not compile. They come first, and --vanilla keeps them.
  Strings needed_patches;
  Strings files;
  Variables switches;
  std::vector<Expectation> expectations;
  std::string library;
  Strings discard;
  Strings licenses;
  // The pinned packages whose code ends up in the bundle.
  Strings toolchain_licenses;
  Strings tools;
  Strings run_tools;
  Strings build_packages;
  Strings run_packages;
  Variables search_paths;
  Variables variables;
  // What the build offers, for its manifest.
  Strings features;
  Strings extra_sources;
  // Each starts with the name of an extra source.
  Strings extra_licenses;
  // These sentences are shown with the plan.
  Strings notes;
};

struct Rule {
  // The rule applies if each of these keys has one of its listed values.
  std::map<std::string, Strings> when;
  BuildSettings settings;
};

struct Runtime {
  std::string platform;
  // Other copies of this runtime are known by how their library's name starts.
  std::string library_prefix;
  // Variables without which it shows no device.
  Variables environment;
};

// What is installed but not registered, such as headers and libraries. Programs find it through variables, in
// which {root} is the folder that it lies in.
struct Kit {
  // The triple of the system that it is for. It is empty for the host.
  std::string target;
  // These are put in front of each variable's present value.
  Variables search_paths;
  Variables variables;
};

// How a family of distributions packages a recipe.
struct DistroPackage {
  std::string package;
  // A runtime's file in the system's vendors folder.
  std::string icd;
  std::optional<Version> minimum_version;
  // Whether the development packages of the host's loader come with it.
  bool with_loader_files = false;
};

// Terms that a user must accept, and that forbid passing the files on.
struct License {
  std::string title;
  // `package` and `file` say where the licence's text is.
  std::string package;
  std::string file;
  std::string encoding;
};

// A binary patch: `find` must occur once in a pinned library, and is replaced by `put`, of the same length.
struct ByteEdit {
  std::string find;
  std::string put;
};

struct ChannelRelease {
  Version version;
  // The key is the architecture.
  std::map<std::string, PinnedPackages> pins;
  std::string library;
  // A text in the library that goes into the hashes of its cached kernels. It is altered, so that the bundle
  // shares no cached kernel with another copy.
  std::string cache_stamp;
  std::vector<ByteEdit> edits;
};

// A runtime as conda-forge has built it.
struct ChannelRecipe {
  // The newest comes first.
  std::vector<ChannelRelease> releases;
  // Patterns for the files to take from the packages. Libraries that match `keep` are given private names.
  Strings keep;
  Strings keep_unchanged;
  // The libraries that the unchanged files take from the host.
  Strings host_libraries;
  Strings run_tools;
  // The key is the family of distributions.
  std::map<std::string, Strings> run_packages;
  bool spirv = false;
  std::optional<License> license;
};

struct Resources {
  std::uint64_t build_bytes = 0;
  std::uint64_t install_bytes = 0;
  std::uint64_t memory_per_job = 0;
};

struct Recipe {
  std::string name;
  std::string title;
  std::string summary;
  // It is empty for a kit.
  Runtime runtime;
  // `targets` lists the other systems that a kit can be built for. `target` is set in the recipe that
  // for_target makes for one of them.
  Strings targets;
  std::string target;
  // Recipes that are installed with this one.
  Strings depends;
  // A recipe that is installed with this one only if the host's loader is missing or too old.
  std::string loader_from;
  Resources resources;
  // The newest comes first.
  std::vector<Release> releases;
  std::vector<Rule> rules;
  std::map<std::string, DistroPackage> distro_by_family;
  ChannelRecipe channel;
  // The contents of every patch and file that a rule names.
  std::map<std::string, std::string> assets;

  bool is_runtime() const { return !runtime.platform.empty(); }
  bool has_patches() const;
  // Returns the pins of all its tool chains and all its builds from conda-forge.
  std::vector<PinnedPackages> pins() const;
  BuildSettings settings_for(const Variables& build_facts) const;
  // The result has a name of its own, so that its builds can be installed beside those for the host.
  Recipe for_target(const std::string& triple) const;
};

// Returns a text such as "sdk-x86_64-w64-mingw32".
std::string name_for_target(const std::string& name, const std::string& triple);

// Replaces each {name} that `values` has. Other braces stay, as CMake and the linker use them too.
std::string fill_placeholders(std::string_view text, const Variables& values);
Strings fill_placeholders(const Strings& texts, const Variables& values);

// Whether it is safe as part of a file name, and cannot be taken for an option.
bool is_valid_name(std::string_view name);

}  // namespace clb
