#pragma once

#include "plan/install_plan.hpp"

namespace clb {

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

}  // namespace clb
