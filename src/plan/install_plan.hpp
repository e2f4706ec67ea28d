#pragma once

#include "plan/build_choice.hpp"
#include "plan/switch.hpp"

namespace clb {

// One runtime of a plan. From the distribution, it has neither a spec nor an existing build.
struct PlannedRuntime {
  std::string name;
  // Nothing for a bundle that was named outright.
  std::optional<BuildSpec> spec;
  std::optional<ExistingBuild> existing;

  bool needs_build() const { return spec && !existing; }
};

struct InstallPlan {
  std::vector<PlannedRuntime> runtimes;
  // Missing packages that we will install, and those that we may only name.
  Strings packages;
  Strings unmet_packages;
  // What must stay installed for the runtimes to work.
  Strings run_packages;
  // Other copies of the runtimes.
  Strings conflicts;
  Strings warnings;
  // Whether the packages that were added only to build go afterwards.
  bool removes_build_packages = false;
  // Until they are built, its components have no entry.
  Switch move;

  bool changes_anything() const;
  // Records a finished build.
  void take_bundle(const PackedBundle& bundle, const State& state);
};

// Collects the runtimes of one command into one plan, and so into one generation.
class InstallPlanner {
 public:
  InstallPlanner(const Site& site, const State& state, const HostFacts& facts, InstallOptions options);

  void add(const Recipe& recipe, const TypedName& typed);
  // For `use` and `import`.
  void add_existing(const ExistingBuild& build);
  InstallPlan finish(const std::string& reason);

 private:
  void add_packaged(const Recipe& recipe, const TypedName& typed);
  void add_new_build(const BuildSpec& spec);
  void add_component(Component component);
  void need_packages(const Strings& needs, bool at_run_time);
  void need_programs(const Strings& programs, const std::string& purpose);
  const LoaderPackage* loader_package() const;

  const Site& site_;
  const State& state_;
  const HostFacts& facts_;
  InstallOptions options_;
  Generation contents_;
  Strings drifted_;
  InstallPlan plan_;
};

std::vector<Action> describe_install(const InstallPlan& plan, const State& state, const Site& site);

}  // namespace clb
