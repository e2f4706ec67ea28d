// Whether a build uses the host's compilers or pinned ones. docs/reference/toolchains.md has the rules.
#pragma once

#include "plan/build_spec.hpp"

namespace clb {

// The tool chains that the options allow.
struct ToolchainOffer {
  bool host = true;
  // It is null if it is ruled out.
  const PinnedPackages* pinned = nullptr;
  // If only one tool chain is left, this says why.
  std::string reason;
};

// Throws if --toolchain pinned cannot be honoured.
ToolchainOffer offered_toolchains(const Recipe& recipe, const Release& release, const InstallOptions& options,
                                  const HostFacts& facts);

BuildSpec pinned_build_spec(const Recipe& recipe, const Release& release, const PinnedPackages& pinned,
                            const InstallOptions& options, const HostFacts& facts);

// Returns a new build, with its tool chain and LLVM chosen. Returns nothing if it must use the host's tool
// chain and no LLVM there fits.
std::optional<BuildSpec> choose_toolchain(const Recipe& recipe, const Release& release,
                                          const InstallOptions& options, const HostFacts& facts);

// Returns a text such as "the pinned tool chain llvm-19, since ...".
std::string describe_toolchain(const BuildSpec& spec);
// Returns a text such as "Download 62 packages of ...", or an empty one if all is in the cache.
std::string describe_download(const PinnedPackages& pinned, const ChannelCost& cost);

}  // namespace clb
