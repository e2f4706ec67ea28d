#include "ops/exposure.hpp"

#include "base/sha256.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"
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

}  // namespace

EnvironmentChanges exposure_of(const Site& site, const Generation& generation, bool with_system) {
  if (generation.components.empty()) return {};
  Environment wanted;
  point_loader_at(wanted, !with_system                           ? site.prefix.own_vendors()
                          : site.vendors == kSystemVendorsFolder ? site.vendors
                                                                 : merge_with_system(site));
  for (const auto& component : generation.components)
    wanted.insert(component.environment.begin(), component.environment.end());
  EnvironmentChanges changes(wanted.begin(), wanted.end());
  if (!with_system) changes["OCL_ICD_FILENAMES"] = std::nullopt;
  return changes;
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
