// A release that has lost our patches cannot be built as ours again. A build that was made while it had them
// is kept in use, and nobody gets upstream's in its place without asking.
#pragma once

#include "base/error.hpp"
#include "plan/facts.hpp"
#include "plan/options.hpp"

namespace clb {

// Whether the options ask for our build of a release that can only be built as upstream's.
inline bool lacks_our_patches(const Release& release, const InstallOptions& options, const HostFacts& facts) {
  return release.needs_vanilla_on(facts.cpu.architecture.name) && !options.vanilla;
}

// A patched build in the store or the cache that is as the options ask, and that this machine can run.
std::optional<ExistingBuild> find_kept_build(const Recipe& recipe, const Release& release,
                                             const InstallOptions& options, const HostFacts& facts);

// For when there is none.
Error needs_vanilla(const Recipe& recipe, const Release& release, const InstallOptions& options,
                    const HostFacts& facts);

}  // namespace clb
