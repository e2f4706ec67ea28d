// Forgetting generations, and deleting what only they needed.
#pragma once

#include "plan/facts.hpp"
#include "plan/switch.hpp"

namespace clb {

struct Cleanup {
  std::vector<int> generations;
  // Each is deleted unless a generation or a running program turns out to need it.
  Strings entries;
  // Each is removed unless another package needs it.
  Strings packages;
  // Nothing of ours is to remain, so the state goes too.
  bool everything = false;

  bool changes_anything() const {
    return !generations.empty() || !entries.empty() || !packages.empty() || everything;
  }
};

// Keeps the `keep` newest generations, and the current one. `entries` is all that the store holds.
Cleanup plan_collection(const State& state, const Strings& entries, std::size_t keep);

// Returns the packages of `leaving` that came only as dependencies of a packaged runtime, but have since been
// marked as manually installed, by the user or for a build of ours. They stay when that runtime goes.
Strings wanted_dependencies(const Generation& from, const Strings& leaving, PackageQueries& packages);

// Plans to delete all that is left of the recipes or NAME@VERSION in `names`, once `transition` has
// uninstalled them.
Cleanup plan_purge(State state, const Switch& transition, const Strings& names, const Strings& entries,
                   const HostFacts& facts);

// Plans to remove the packages that we added and that nothing in `run_packages` needs.
Cleanup plan_build_package_removal(const State& state, const Strings& run_packages, const HostFacts& facts);

std::vector<Action> describe_cleanup(const Cleanup& cleanup);

}  // namespace clb
