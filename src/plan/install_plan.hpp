#pragma once

#include "plan/build_choice.hpp"
#include "plan/channel_spec.hpp"
#include "plan/switch.hpp"

namespace clb {

// One runtime or kit of a plan. From the distribution, it has neither a spec nor an existing build.
struct PlannedComponent {
  // The component's.
  std::string name;
  // Nothing for a bundle that was named outright, or that its recipe can no longer make.
  std::optional<BuildSpec> spec;
  std::optional<ExistingBuild> existing;
  // The recipes whose files its build sees.
  Strings depends;
  std::optional<ChannelSpec> channel;
  ChannelCost download;
  // For a build that fails.
  Strings other_ways;
  // False for a bundle that was named outright.
  bool is_from_recipe = false;

  bool needs_build() const { return spec && !existing; }
  bool needs_packages() const { return channel && !existing; }
};

struct PlannedToolchain {
  const PinnedPackages* pinned = nullptr;
  ChannelCost cost;
};

struct InstallPlan {
  std::vector<PlannedComponent> components;
  // The pinned ones that its builds use, by digest.
  std::map<std::string, PlannedToolchain> toolchains;
  // Missing packages that we will install, and those that we may only name.
  Strings packages;
  Strings unmet_packages;
  // What must stay installed for the runtimes to work.
  Strings run_packages;
  // Other copies of the runtimes.
  Strings conflicts;
  Strings notes;
  Strings warnings;
  // Whether the packages that were added only to build go afterwards.
  bool removes_build_packages = false;
  // Until they are built, its components have no entry.
  Switch move;

  bool changes_anything() const;
  // Those that need a build, each after what it depends on.
  std::vector<const PlannedComponent*> builds() const;
  // Records a finished build.
  void take_bundle(const std::string& name, const PackedBundle& bundle, const State& state);
};

std::vector<Action> describe_install(const InstallPlan& plan, const State& state, const Site& site);

}  // namespace clb
