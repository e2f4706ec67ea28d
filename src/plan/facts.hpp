// All that the planner knows of the machine. It does no input or output of its own. Facts that take time to
// learn are functions, so that a refusal, or a run with nothing to do, does not pay for them.
#pragma once

#include <functional>

#include "bundle/bundle.hpp"
#include "fetch/channel_cache.hpp"
#include "host/distribution.hpp"
#include "host/llvm.hpp"
#include "icd/vendors.hpp"
#include "packages/package_manager.hpp"

namespace clb {

struct ExistingBuild {
  Manifest manifest;
  // It is unset if the build is in the store already.
  std::optional<PackedBundle> packed;
};

// Why packages must be left alone. Each spelling is a phrase for messages.
enum class PackageRestriction { none, user_install, no_deps, read_only_image, writable_prefix };
inline Strings enum_spellings(PackageRestriction /*tag*/) {
  return {"", "--user", "--no-deps", "this host's read-only image", "a prefix that is not root's"};
}

struct HostFacts {
  Distribution distribution;
  Cpu cpu;
  Version glibc;
  // These are the .icd files of the vendors folder that we register in.
  std::vector<Registration> registrations;

  // It is null on a distribution whose packages we do not know.
  PackageQueries* packages = nullptr;
  PackageRestriction package_restriction = PackageRestriction::none;

  std::function<const std::vector<Llvm>&()> llvms;
  std::function<bool(const std::string& program)> has_program;
  std::function<ChannelCost(const PinnedPackages&)> toolchain_cost;
  std::function<ChannelCost(const PinnedPackages&)> download_cost;
  std::function<bool()> has_loader;
  std::function<std::optional<Version>()> loader_development;
  std::function<std::optional<ExistingBuild>(const std::string& name, const std::string& cache_key)>
      find_build;
  // Returns a recipe's builds without checking them: first those in use, then the rest of the store, then the
  // cache's.
  std::function<std::vector<Manifest>(const std::string& name)> known_builds;

  bool may_change_packages() const {
    return packages != nullptr && package_restriction == PackageRestriction::none;
  }
  // Returns the package of whichever loader is installed, since swapping one loader for another removes its
  // dependants. Returns null if we do not know the distribution's packages.
  const LoaderPackage* loader_package() const;
  std::string family_name() const { return distribution.family ? distribution.family->name : ""; }
};

}  // namespace clb
