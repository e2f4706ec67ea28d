// Our patches move on to each new release, so an older one cannot be built with them again. A build that was
// made while it had them stays in use, and nobody gets upstream's in its place without asking.
#pragma once

#include "base/error.hpp"
#include "plan/facts.hpp"
#include "plan/options.hpp"

namespace clb {

// Whether the options ask for our build of a release that can only be built as upstream's.
inline bool lacks_our_patches(const Release& release, const InstallOptions& options, const HostFacts& facts) {
  return release.needs_vanilla_on(facts.cpu.architecture.name) && !options.vanilla;
}

// Returns a patched build in the store or the cache that matches the options and that this machine can run.
std::optional<ExistingBuild> find_earlier_patched_build(const Recipe& recipe, const Release& release,
                                                        const InstallOptions& options,
                                                        const HostFacts& facts);

// Returns the error for when no such build exists.
Error needs_vanilla(const Recipe& recipe, const Release& release, const InstallOptions& options,
                    const HostFacts& facts);

}  // namespace clb
