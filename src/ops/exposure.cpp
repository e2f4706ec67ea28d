#include "ops/exposure.hpp"

#include "base/error.hpp"
#include "bundle/kit.hpp"
#include "ops/merged_vendors.hpp"
#include "verify/loader.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

void supply_missing_loader(Environment& environment, const Site& site, const Generation& generation) {
  if (generation.loader() != nullptr && !locate_library(kLoaderName, environment))
    put_own_loader_first(environment, site, generation);
}

void add_runtime_variables(Environment& environment, const Generation& generation) {
  for (const auto& component : generation.components)
    environment.insert(component.environment.begin(), component.environment.end());
}

EnvironmentChanges runtime_exposure(const Site& site, const Generation& generation, const Exposure& exposure,
                                    const Environment& environment) {
  if (generation.runtimes().empty() && !exposure.runtime) return {};
  Environment wanted = exposure.runtime ? exposure.runtime->environment() : Environment{};
  point_loader_at(wanted, exposure.runtime       ? vendors_with_only(site, exposure.runtime->library)
                          : exposure.with_system ? merged_vendors(site, environment)
                                                 : site.prefix.own_vendors());
  if (!exposure.runtime) add_runtime_variables(wanted, generation);
  EnvironmentChanges changes(wanted.begin(), wanted.end());
  if (!exposure.with_system) changes["OCL_ICD_FILENAMES"] = std::nullopt;
  return changes;
}

EnvironmentChanges kit_exposure(const Site& site, const Generation& generation, const std::string& target,
                                const Environment& before) {
  Environment after = before;
  std::vector<PlacedKit> shown;
  for (const auto& component : generation.builds()) {
    if (component.is_runtime()) continue;
    const PlacedKit placed = read_kit(site.prefix.store() / component.entry);
    // So that asking twice, or for another target, leaves nothing of the last answer.
    placed.clear_from(after, site.prefix.store());
    if (placed.kit.target == target) shown.push_back(placed);
  }
  if (!target.empty() && shown.empty()) {
    throw Error("nothing for {} is installed in {}", target, site.prefix.root().string())
        .hint("clbootstrap install sdk --target {}", shell_quote(target));
  }
  Environment added;
  for (const auto& placed : shown) {
    placed.add_to(after);
    placed.add_to(added);
  }
  // Wine passes a program's calls on to the host's loader.
  if (!target.empty()) supply_missing_loader(after, site, generation);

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

EnvironmentChanges exposure_of(const Site& site, const Generation& generation, const Exposure& exposure,
                               const Environment& environment) {
  EnvironmentChanges changes = kit_exposure(site, generation, exposure.target, environment);
  changes.merge(runtime_exposure(site, generation, exposure, environment));
  return changes;
}

void put_own_loader_first(Environment& environment, const Site& site, const Generation& generation) {
  prepend_to_search_path(environment, "LD_LIBRARY_PATH",
                         site.prefix.library_of(*generation.loader()).parent_path());
}

void add_what_runtimes_need(Environment& environment, const Site& site, const Generation& generation) {
  add_runtime_variables(environment, generation);
  supply_missing_loader(environment, site, generation);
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
