// Whether a build uses the host's compilers or pinned ones. docs/reference/toolchains.md has the rules.
#pragma once

#include "plan/build_spec.hpp"

namespace clb {

// What the options leave open.
struct ToolchainOffer {
  bool host = true;
  // Null if it is ruled out.
  const PinnedPackages* pinned = nullptr;
  // Why only one is left.
  std::string reason;
};

// Throws if --toolchain pinned cannot be honoured.
ToolchainOffer offered_toolchains(const Recipe& recipe, const Release& release, const InstallOptions& options,
                                  const HostFacts& facts);

BuildSpec pinned_build_spec(const Recipe& recipe, const Release& release, const PinnedPackages& pinned,
                            const InstallOptions& options, const HostFacts& facts);

// A new build, with its tool chain and LLVM settled. Nothing if it is left to the host, and no LLVM there
// fits.
std::optional<BuildSpec> choose_toolchain(const Recipe& recipe, const Release& release,
                                          const InstallOptions& options, const HostFacts& facts);

// "the pinned tool chain llvm-19, since ..."
std::string describe_toolchain(const BuildSpec& spec);
// "Download 62 packages of ...". Empty if all is at hand.
std::string describe_download(const PinnedPackages& pinned, const ChannelCost& cost);

}  // namespace clb
