// Forgetting generations, and deleting what only they needed.
#pragma once

#include "plan/facts.hpp"
#include "plan/switch.hpp"

namespace clb {

struct Cleanup {
  std::vector<int> generations;
  // Each goes unless a generation or a running program turns out to need it.
  Strings entries;
  // Likewise, unless another package needs it.
  Strings packages;
  // Nothing of ours is to remain, so the state goes too.
  bool everything = false;

  bool changes_anything() const {
    return !generations.empty() || !entries.empty() || !packages.empty() || everything;
  }
};

// Keeps the `keep` newest generations, and the current one. `entries` is all that the store holds.
Cleanup plan_collection(const State& state, const Strings& entries, std::size_t keep);

// Those of `leaving` that came only as dependencies of a packaged runtime, and that have since been marked as
// wanted, by the user or for a build of ours. They outlast that runtime.
Strings wanted_dependencies(const Generation& from, const Strings& leaving, PackageQueries& packages);

// All that is left of these recipes, or NAME@VERSION of them, once `move` has uninstalled them.
Cleanup plan_purge(State state, const Switch& move, const Strings& names, const Strings& entries,
                   const HostFacts& facts);

// The packages that we added and that nothing in `run_packages` needs.
Cleanup plan_build_package_removal(const State& state, const Strings& run_packages, const HostFacts& facts);

std::vector<Action> describe_cleanup(const Cleanup& cleanup);

}  // namespace clb
