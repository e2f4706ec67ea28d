#pragma once

#include "plan/build_choice.hpp"
#include "plan/switch.hpp"

namespace clb {

// One runtime or kit of a plan. From the distribution, it has neither a spec nor an existing build.
struct PlannedComponent {
  std::string name;
  // Nothing for a bundle that was named outright.
  std::optional<BuildSpec> spec;
  std::optional<ExistingBuild> existing;
  // The recipes whose files its build sees.
  Strings depends;

  bool needs_build() const { return spec && !existing; }
};

struct InstallPlan {
  std::vector<PlannedComponent> components;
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
  void take_bundle(const PackedBundle& bundle, const State& state);
};

// Collects all that one command installs into one plan, and so into one generation.
class InstallPlanner {
 public:
  InstallPlanner(const Site& site, const State& state, const HostFacts& facts, InstallOptions options);

  // With the recipes that they depend on.
  void add_named(const Catalog& catalog, const std::vector<TypedName>& names);
  // For `use` and `import`.
  void add_existing(const ExistingBuild& build);
  InstallPlan finish(const std::string& reason);

 private:
  void add(const Recipe& recipe, const TypedName& typed);
  void add_packaged(const Recipe& recipe, const TypedName& typed);
  void add_new_build(const BuildSpec& spec, bool pinned_loader);
  void add_bundle(const ExistingBuild& build);
  void add_component(Component component);
  void make_room_for(Component& component, const Component* previous);
  void need_packages(const Strings& needs, bool at_run_time);
  void need_programs(const Strings& programs, const std::string& purpose);

  const Site& site_;
  const State& state_;
  const HostFacts& facts_;
  InstallOptions options_;
  Generation contents_;
  Strings drifted_;
  // The recipes that were named, then those that they turn out to need.
  Strings wanted_;
  bool brings_loader_ = false;
  InstallPlan plan_;
};

std::vector<Action> describe_install(const InstallPlan& plan, const State& state, const Site& site);

}  // namespace clb
