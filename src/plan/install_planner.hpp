#pragma once

#include "plan/install_plan.hpp"
#include "plan/origin.hpp"
#include "plan/upgrade.hpp"

namespace clb {

// Collects all that one command installs into one plan, and so into one generation.
class InstallPlanner {
 public:
  InstallPlanner(const InstallLayout& layout, const State& state, const HostFacts& facts,
                 InstallOptions options);

  // Adds the named recipes, and those that they depend on.
  void add_named(const Catalog& catalog, const std::vector<TypedName>& names);
  // Each upgraded component keeps its name in the generation.
  void add_upgrades(const Catalog& catalog, const std::vector<Upgrade>& upgrades);
  // `use` and `import` add their bundle with this.
  void add_existing(const ExistingBuild& build);
  // Adds the SDK's loader for a bundle, on a host that has no loader and where no package may be installed.
  // Call it before add_existing.
  void add_loader_for(const Catalog& catalog, const Manifest& manifest);
  InstallPlan finish(const std::string& reason);

 private:
  void add_wanted_from(const Catalog& catalog, std::size_t first);
  void add(const Recipe& recipe, const TypedName& typed);
  // `place` is the component's name. If empty, it is chosen.
  void add(const OriginRequest& request, const std::string& place = "");

  bool is_planned(const std::string& name) const;
  std::string place_for(const Component& component, bool is_switch);
  Variables asked_for(const Component& component, const OriginRequest& request) const;
  void want_loader_for(const Recipe& recipe, const std::string& label);
  void refuse_clashing_copy(const ChannelSpec& spec) const;
  // Returns the recipes whose files the build sees.
  Strings want_dependencies(const BuildSpec& spec, bool is_built);
  void want_loader(const std::string& name, const std::string& label);
  void add_needs_of_build(const BuildSpec& spec, bool pinned_loader);
  void add_needs_of_bundle(const Manifest& manifest);
  void add_component(Component component);
  void resolve_conflicts_of(Component& component, const Component* previous);
  void note_run_tools(const std::string& label, const Strings& tools);
  void need_host_toolchain(const BuildSpec& spec, bool pinned_loader);
  void need_packages(const Strings& needs, bool at_run_time);
  void need_programs(const Strings& programs, const std::string& purpose);

  const InstallLayout& layout_;
  const State& state_;
  const HostFacts& facts_;
  InstallOptions options_;
  Generation contents_;
  Strings drifted_;
  std::vector<TypedName> named_;
  // The recipes that were named, then those that they turn out to need.
  Strings wanted_;
  bool brings_loader_ = false;
  InstallPlan plan_;
};

}  // namespace clb
