#include "ops/exposure.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "bundle/kit.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"
#include "verify/loader.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

fs::path merged_vendors_folder(const Site& site) {
  return site.cache / ("vendors-" + sha256_of(site.prefix.root().string()).substr(0, 12));
}

// Loaders read one folder only, so both sets are linked into a third. Programs may be reading it, and other
// runs writing it, so a link that is right is left alone.
fs::path merge_with_system(const Site& site) {
  std::map<fs::path, fs::path> links;
  fs::path folder = merged_vendors_folder(site);
  for (const auto& [source, label] :
       {std::pair{fs::path(kSystemVendorsFolder), "system-"}, std::pair{site.prefix.own_vendors(), ""}}) {
    for (const auto& file : list_folder(source)) {
      if (file.extension() == ".icd") links[folder / (label + file.filename().string())] = file;
    }
  }
  refuse_untrusted_folder(site.cache, kCacheRole);
  make_trusted_folders(folder);
  std::error_code raced;
  for (const auto& link : list_folder(folder)) {
    if (!links.contains(link)) fs::remove(link, raced);
  }
  for (const auto& [link, file] : links) {
    std::error_code error;
    fs::create_symlink(file, link, error);
    if (error && error != std::errc::file_exists) throw fs::filesystem_error("cannot link", link, error);
  }
  return folder;
}

void supply_missing_loader(Environment& environment, const Site& site, const Generation& generation) {
  if (generation.loader() != nullptr && !locate_library(kLoaderName, environment))
    put_own_loader_first(environment, site, generation);
}

void add_runtime_variables(Environment& environment, const Generation& generation) {
  for (const auto& component : generation.components)
    environment.insert(component.environment.begin(), component.environment.end());
}

EnvironmentChanges runtime_exposure(const Site& site, const Generation& generation, bool with_system) {
  if (generation.runtimes().empty()) return {};
  Environment wanted;
  point_loader_at(wanted, !with_system                           ? site.prefix.own_vendors()
                          : site.vendors == kSystemVendorsFolder ? site.vendors
                                                                 : merge_with_system(site));
  add_runtime_variables(wanted, generation);
  EnvironmentChanges changes(wanted.begin(), wanted.end());
  if (!with_system) changes["OCL_ICD_FILENAMES"] = std::nullopt;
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
  changes.merge(runtime_exposure(site, generation, exposure.with_system));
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

void remove_merged_vendors(const Site& site) {
  if (!is_trusted_file(merged_vendors_folder(site))) return;
  for (const auto& link : list_folder(merged_vendors_folder(site))) {
    if (fs::is_symlink(link)) fs::remove(link);
  }
  if (remove_if_empty(merged_vendors_folder(site))) remove_if_empty(site.cache);
}

}  // namespace clb
