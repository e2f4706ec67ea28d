#pragma once

#include "bundle/cache.hpp"
#include "plan/llvm_choice.hpp"

namespace clb {

struct BuildTools {
  // With a pinned tool chain, this never refers to an installed LLVM.
  std::optional<LlvmChoice> llvm;
  // It is null for the host's tool chain.
  const PinnedPackages* pinned = nullptr;
};

// Specifies one build from source, with everything that affects its result.
struct BuildSpec {
  const Recipe* recipe = nullptr;
  const Release* release = nullptr;
  std::optional<LlvmChoice> llvm;
  // It is null for the host's tool chain.
  const PinnedPackages* pinned = nullptr;
  CpuChoice cpu;
  bool vanilla = false;
  Variables compilers;
  BuildSettings settings;
  // Their placeholders are filled. Run-time packages are listed for every family, since a bundle may be
  // exported to another.
  Strings build_packages;
  std::map<std::string, Strings> run_packages;
  CacheKey key;
  // It is empty for a build that exists.
  std::string toolchain_reason;

  std::string label() const { return recipe->title + " " + release->version.text(); }
  LinkMode link() const {
    return !llvm ? LinkMode::unspecified : llvm->static_link ? LinkMode::static_llvm : LinkMode::shared_llvm;
  }
  ToolchainKind toolchain() const { return pinned != nullptr ? ToolchainKind::pinned : ToolchainKind::host; }
};

// Returns the programs that must be on PATH: the recipe's tools, and the compilers that the user named.
Strings programs_to_build(const BuildSpec& spec);

// The key needs no LLVM to be installed, so it is the same on a bare machine.
BuildSpec make_build_spec(const Recipe& recipe, const Release& release, const BuildTools& tools,
                          const InstallOptions& options, const HostFacts& facts);

}  // namespace clb
