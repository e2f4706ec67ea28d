#pragma once

#include "plan/build_choice.hpp"
#include "plan/channel_spec.hpp"
#include "plan/switch.hpp"

namespace clb {

// One runtime or kit of a plan. One from the distribution has neither a spec nor an existing build.
struct PlannedComponent {
  // The name of the Component in the target generation.
  std::string name;
  // It is unset for a bundle that was given to `use` or `import`, or that its recipe can no longer make.
  std::optional<BuildSpec> spec;
  std::optional<ExistingBuild> existing;
  // The recipes whose files its build sees.
  Strings depends;
  std::optional<ChannelSpec> channel;
  ChannelCost download;
  // These hints are shown if the build fails.
  Strings fallback_hints;
  // It is false for a bundle that was given to `use` or `import`.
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
  // The pinned tool chains that the builds use, keyed by digest.
  std::map<std::string, PlannedToolchain> toolchains;
  // Both list missing packages. We will install `packages`, but may only report `unmet_packages`.
  Strings packages;
  Strings unmet_packages;
  // What must stay installed for the runtimes to work.
  Strings run_packages;
  // A line on each other copy of the runtimes.
  Strings conflicts;
  Strings notes;
  Strings warnings;
  // Whether the packages that were added only to build go afterwards.
  bool removes_build_packages = false;
  // A component of its target has no store entry until it is built.
  Switch transition;

  bool changes_anything() const;
  // Returns the components that need a build, each after its dependencies.
  std::vector<const PlannedComponent*> builds() const;
  // Records a finished build.
  void take_bundle(const std::string& name, const PackedBundle& bundle, const State& state);
};

std::vector<Action> describe_install(const InstallPlan& plan, const State& state,
                                     const InstallLayout& layout);

}  // namespace clb
