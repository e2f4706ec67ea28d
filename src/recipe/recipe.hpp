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
  // The others give a poorer build, so the pinned tool chain is better than one of them.
  bool only_preferred = false;

  bool accepts(int llvm_major) const { return min <= llvm_major && llvm_major <= max; }
  std::string text() const;
};

// A pin belongs to a location: two places may serve one release as different bytes.
struct Source {
  // Of the archive's bytes. With `debian_binary`, of the files in it: see digest_of_files.
  std::string sha256;
  // Either a URL, or a Debian source package.
  std::string url;
  std::string debian_package;
  std::string debian_suite;
  // Empty unless the release is made of several projects. Sources of one part are alternatives.
  std::string part;
  // A binary package of that Debian source package which holds the source, patched, and the archive's path in
  // it.
  std::string debian_binary;
  std::string debian_archive;
};

struct Release {
  Version version;
  // Whether this project has built and verified it.
  bool tested = false;
  // Our patches are for another release, so this one is built only when --vanilla asks for upstream's.
  bool vanilla_only = false;
  // The architectures that our patches are for. Empty: all.
  Strings patched_on;
  std::optional<LlvmRange> llvm;
  // Whether its rules can link LLVM statically.
  bool static_llvm = false;
  // The OpenCL version that the loader's development files must offer. Absent: it builds without them.
  std::optional<Version> loader;
  std::vector<Source> sources;
  // Only unpacked, and only where a rule asks for them. Their `part` is their name.
  std::vector<Source> extra_sources;
  // By architecture.
  std::map<std::string, PinnedPackages> toolchains;
  // Such as "debian-12": where the host's own tool chain is known to build it. Empty: wherever there is one.
  Strings host_toolchain_on;

  bool needs_vanilla_on(const std::string& architecture) const {
    return vanilla_only || !(patched_on.empty() || has(patched_on, architecture));
  }
  // In the order in which they are built.
  Strings parts() const;
  Strings extra_names() const;
  // Of a part, or of an extra source.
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
  // Those without which it does not compile. They come first, and --vanilla keeps them.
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
  // For the plan.
  Strings notes;
};

struct Rule {
  // Each named circumstance must have one of its values.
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
  // The triple of the system that it is for. Empty for the host.
  std::string target;
  // Put in front of what the variable holds.
  Variables search_paths;
  Variables variables;
};

// As a family of distributions packages it.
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
  // Where its text is.
  std::string package;
  std::string file;
  std::string encoding;
};

// Bytes that stand once in a pinned library, and as many to put there.
struct ByteEdit {
  std::string find;
  std::string put;
};

struct ChannelRelease {
  Version version;
  // By architecture.
  std::map<std::string, PinnedPackages> pins;
  std::string library;
  // Text in the library that goes into the names of its cached kernels, and is to be made its own.
  std::string cache_stamp;
  std::vector<ByteEdit> edits;
};

// A runtime as conda-forge has built it.
struct ChannelRecipe {
  // Newest first.
  std::vector<ChannelRelease> releases;
  // Patterns for the packages' files that are taken. The libraries among the first get names of their own.
  Strings keep;
  Strings keep_unchanged;
  // Those that the unchanged files take from the host.
  Strings host_libraries;
  Strings run_tools;
  // By family.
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
  // Empty for a kit.
  Runtime runtime;
  // The other systems that a kit can be built for; and in the recipe made for one of them, that one.
  Strings targets;
  std::string target;
  // Recipes that are installed with this one.
  Strings depends;
  // One that is, where the host's loader is missing or too old.
  std::string loader_from;
  Resources resources;
  // Newest first.
  std::vector<Release> releases;
  std::vector<Rule> rules;
  std::map<std::string, DistroPackage> distro_by_family;
  ChannelRecipe channel;
  // The contents of every patch and file that a rule names.
  std::map<std::string, std::string> assets;

  bool is_runtime() const { return !runtime.platform.empty(); }
  bool has_patches() const;
  // Of all its tool chains and all its builds from the channel.
  std::vector<PinnedPackages> pins() const;
  BuildSettings settings_for(const Variables& circumstances) const;
  // Has a name of its own, so that its builds stand beside those for the host.
  Recipe for_target(const std::string& triple) const;
};

// "sdk-x86_64-w64-mingw32"
std::string name_for_target(const std::string& name, const std::string& triple);

// Replaces each {name} that `values` has. Other braces stay, as CMake and the linker use them too.
std::string fill_placeholders(std::string_view text, const Variables& values);
Strings fill_placeholders(const Strings& texts, const Variables& values);

// Safe as part of a file name, and never taken for an option.
bool is_valid_name(std::string_view name);

}  // namespace clb
