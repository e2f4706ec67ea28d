// Resolves a typed name to one build, reusing an existing one where that will do.
#pragma once

#include "plan/build_spec.hpp"
#include "recipe/catalog.hpp"
#include "store/generation.hpp"

namespace clb {

struct BuildChoice {
  // It is unset for an earlier build that the recipe can no longer make.
  std::optional<BuildSpec> spec;
  // It is unset if it has to be built.
  std::optional<ExistingBuild> existing;
};

// `active` is the recipe's component in the current generation, or null.
BuildChoice choose_build(const Recipe& recipe, const TypedName& typed, const InstallOptions& options,
                         const HostFacts& facts, const Component* active);

// The result is empty if this machine's architecture, C library and CPU can run the bundle.
std::string why_bundle_is_unfit(const Manifest& manifest, const HostFacts& facts);
void refuse_unfit_bundle(const Manifest& manifest, const HostFacts& facts);

// Returns every build that the options allow with the distribution's LLVMs or the pinned one, best first. No
// LLVM needs to be installed. Each spec costs a hash of the recipe's files, so `only_llvm` can skip the other
// LLVMs.
std::vector<BuildSpec> allowed_specs(const Recipe& recipe, const Release& release,
                                     const InstallOptions& options, const HostFacts& facts,
                                     std::optional<std::int64_t> only_llvm = {});

}  // namespace clb
