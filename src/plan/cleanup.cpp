#include "plan/cleanup.hpp"

#include <fmt/format.h>

#include "recipe/catalog.hpp"

namespace clb {
namespace {

Strings entries_freed_by(State state, const std::vector<int>& generations, const Strings& entries) {
  state.drop_generations(generations);
  return without(entries, state.entries());
}

bool holds(const Generation& generation, const TypedName& typed) {
  return std::ranges::any_of(generation.of_recipe(typed.name),
                             [&](const Component& component) { return typed.allows(component); });
}

}  // namespace

Cleanup plan_collection(const State& state, const Strings& entries, std::size_t keep) {
  Cleanup cleanup;
  for (std::size_t i = 0; i + keep < state.generations.size(); ++i) {
    if (state.generations[i].number != state.current)
      cleanup.generations.push_back(state.generations[i].number);
  }
  cleanup.entries = entries_freed_by(state, cleanup.generations, entries);
  return cleanup;
}

Strings wanted_dependencies(const Generation& from, const Strings& leaving, PackageQueries& packages) {
  const Strings dependencies =
      packages.inventory().present(without(leaving, from.all(&Component::requested_packages)));
  return without(dependencies, packages.automatic(dependencies));
}

Cleanup plan_purge(State state, const Switch& transition, const Strings& names, const Strings& entries,
                   const HostFacts& facts) {
  const Strings leaving = package_moves(state.active(), transition.target).purge;
  if (state.find(transition.target.number) == nullptr) state.generations.push_back(transition.target);
  Cleanup cleanup{.everything = transition.target.empty()};
  for (const auto& generation : state.generations) {
    const bool named = std::any_of(names.begin(), names.end(), [&](const auto& name) {
      return holds(generation, TypedName::parse(name));
    });
    if (named || cleanup.everything) cleanup.generations.push_back(generation.number);
  }
  cleanup.entries = entries_freed_by(state, cleanup.generations, entries);
  // Runtimes share their packages, so the packages are removed with the last runtime.
  if (transition.target.components.empty() && facts.may_change_packages()) {
    Strings candidates = state.added_packages;
    append_new(candidates, leaving);
    const Strings gone_with_switch = facts.packages->unneeded(
        without(leaving, wanted_dependencies(state.active(), leaving, *facts.packages)));
    cleanup.packages = without(facts.packages->unneeded(candidates), gone_with_switch);
  }
  return cleanup;
}

Cleanup plan_build_package_removal(const State& state, const Strings& run_packages, const HostFacts& facts) {
  if (!facts.may_change_packages()) return {};
  const Strings needed = facts.packages->inventory().providers_of(run_packages);
  return {.packages = facts.packages->unneeded(without(state.added_packages, needed))};
}

std::vector<Action> describe_cleanup(const Cleanup& cleanup) {
  std::vector<Action> actions;
  if (!cleanup.generations.empty()) {
    Strings numbers;
    for (const int number : cleanup.generations) numbers.push_back(std::to_string(number));
    actions.push_back(
        {"forget", fmt::format("Forget generation{} {}", numbers.size() == 1 ? "" : "s", listing(numbers))});
  }
  if (cleanup.everything) actions.push_back({"forget", "Delete the records of this install"});
  for (const auto& entry : cleanup.entries) actions.push_back({"delete", "Delete the build " + entry});
  if (!cleanup.packages.empty()) {
    actions.push_back({"remove_packages",
                       fmt::format("Remove {} that clbootstrap added and nothing else needs: {}",
                                   counted(cleanup.packages.size(), "package"), join(cleanup.packages, " ")),
                       true});
  }
  return actions;
}

}  // namespace clb
