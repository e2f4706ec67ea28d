#include "ops/environment/variables.hpp"

#include "base/error.hpp"
#include "bundle/kit.hpp"
#include "ops/environment/merged_vendors.hpp"
#include "verify/loader.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

void add_missing_loader(Environment& environment, const InstallLayout& layout, const Generation& generation) {
  if (generation.loader() != nullptr && !locate_library(kLoaderName, environment))
    put_sdk_loader_first(environment, layout, generation);
}

void add_runtime_variables(Environment& environment, const Generation& generation) {
  for (const auto& component : generation.components)
    environment.insert(component.environment.begin(), component.environment.end());
}

EnvironmentChanges runtime_variables(const InstallLayout& layout, const Generation& generation,
                                     const EnvironmentOptions& env_options, const Environment& environment) {
  if (generation.runtimes().empty() && !env_options.runtime) return {};
  Environment wanted = env_options.runtime ? env_options.runtime->environment() : Environment{};
  point_loader_at(wanted, env_options.runtime       ? vendors_with_only(layout, env_options.runtime->library)
                          : env_options.with_system ? merged_vendors(layout, environment)
                                                    : layout.prefix.private_vendors());
  if (!env_options.runtime) add_runtime_variables(wanted, generation);
  EnvironmentChanges changes(wanted.begin(), wanted.end());
  if (!env_options.with_system) changes["OCL_ICD_FILENAMES"] = std::nullopt;
  return changes;
}

EnvironmentChanges kit_variables(const InstallLayout& layout, const Generation& generation,
                                 const std::string& target, const Environment& before) {
  Environment after = before;
  std::vector<PlacedKit> shown;
  for (const auto& component : generation.builds()) {
    if (component.is_runtime()) continue;
    const PlacedKit placed = read_kit(layout.prefix.store() / component.entry);
    // This removes what an earlier `env` added, so that running it twice, or for another target, leaves
    // nothing stale.
    placed.clear_from(after, layout.prefix.store());
    if (placed.kit.target == target) shown.push_back(placed);
  }
  if (!target.empty() && shown.empty()) {
    throw Error("nothing for {} is installed in {}", target, layout.prefix.root().string())
        .hint("clbootstrap install sdk --target {}", shell_quote(target));
  }
  Environment added;
  for (const auto& placed : shown) {
    placed.add_to(after);
    placed.add_to(added);
  }
  // Wine passes a program's calls on to the host's loader.
  if (!target.empty()) add_missing_loader(after, layout, generation);

  EnvironmentChanges changes;
  for (const auto& [name, value] : after) {
    if (added.contains(name) || !before.contains(name) || before.at(name) != value) changes[name] = value;
  }
  for (const auto& entry : before) {
    if (!after.contains(entry.first)) changes[entry.first] = std::nullopt;
  }
  return changes;
}

}  // namespace

EnvironmentChanges environment_changes(const InstallLayout& layout, const Generation& generation,
                                       const EnvironmentOptions& env_options,
                                       const Environment& environment) {
  EnvironmentChanges changes = kit_variables(layout, generation, env_options.target, environment);
  changes.merge(runtime_variables(layout, generation, env_options, environment));
  return changes;
}

void put_sdk_loader_first(Environment& environment, const InstallLayout& layout,
                          const Generation& generation) {
  prepend_to_search_path(environment, "LD_LIBRARY_PATH",
                         layout.prefix.library_of(*generation.loader()).parent_path());
}

void add_what_runtimes_need(Environment& environment, const InstallLayout& layout,
                            const Generation& generation) {
  add_runtime_variables(environment, generation);
  add_missing_loader(environment, layout, generation);
}

Environment with_changes(Environment environment, const EnvironmentChanges& changes) {
  for (const auto& [name, value] : changes) {
    if (value) {
      environment[name] = *value;
    } else {
      environment.erase(name);
    }
  }
  return environment;
}

}  // namespace clb
