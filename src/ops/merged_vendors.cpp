#include "ops/merged_vendors.hpp"

#include "base/sha256.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "ops/ordered_vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/trust.hpp"
#include "verify/loader.hpp"

namespace clb {
namespace {

constexpr const char* kOneRuntimeLabel = "-only-";

std::string merged_name_start(const Site& site) {
  return "vendors-" + sha256_of(site.prefix.root().string()).substr(0, 12);
}

bool is_merged_folder(const fs::path& folder, const Site& site) {
  return folder.parent_path() == site.cache &&
         folder.filename().string().starts_with(merged_name_start(site));
}

void fill_folder(const Site& site, const fs::path& folder, const std::vector<DriverSource>& sources) {
  refuse_untrusted_folder(site.cache, kCacheRole);
  fill_in_order(folder, sources);
}

std::vector<DriverSource> sources_listed_in(const fs::path& folder) {
  std::vector<DriverSource> sources;
  for (const auto& file : icd_files_as_listed(folder))
    sources.push_back({.icd = file, .library_name = read_registration(file).library_name});
  return sources;
}

// A library that is registered twice gives its platform twice.
void add_once(std::vector<DriverSource>& sources, const DriverSource& source,
              const Environment& environment) {
  const auto library = locate_library(intended_library(source.library_name), environment);
  const bool is_there = std::ranges::any_of(sources, [&](const DriverSource& other) {
    return (!source.icd.empty() && other.icd == source.icd) ||
           (library && locate_library(intended_library(other.library_name), environment) == library);
  });
  if (!is_there) sources.push_back(source);
}

}  // namespace

fs::path merged_vendors(const Site& site, const Environment& environment) {
  // OCL_ICD_FILENAMES is left as it is, and so needs no place here.
  const LoaderView callers =
      loader_view({true, kSystemVendorsFolder, {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}}, environment);
  const bool has_own_choice = real_path(callers.folder) != real_path(kSystemVendorsFolder) &&
                              real_path(callers.folder) != real_path(site.prefix.own_vendors());
  const bool registered = site.vendors == kSystemVendorsFolder;
  if (registered && !has_own_choice) return site.vendors;

  fs::path folder = site.cache / merged_name_start(site);
  std::vector<DriverSource> others;
  if (is_merged_folder(callers.folder, site) &&
      !contains(callers.folder.filename().string(), kOneRuntimeLabel)) {
    // Only the folder still knows what the caller's variable named before `env` replaced it.
    if (callers.folder != folder) others = sources_in_order(callers.folder);
    folder = callers.folder;
  } else if (has_own_choice) {
    folder += "-" + sha256_of(fs::absolute(environment.at(callers.chosen_by)).string()).substr(0, 12);
    others = callers.sources;
  }
  std::ranges::copy(sources_listed_in(kSystemVendorsFolder), std::back_inserter(others));

  // What the caller's programs got first stays first, and ours come last.
  std::vector<DriverSource> sources;
  for (const auto& source : others) {
    if (!source.library_name.empty() && !is_within(source.library_name, site.prefix.store()))
      add_once(sources, source, environment);
  }
  for (const auto& source : sources_listed_in(site.prefix.own_vendors()))
    add_once(sources, source, environment);
  fill_folder(site, folder, sources);
  return folder;
}

fs::path vendors_with_only(const Site& site, const std::string& library) {
  fs::path folder =
      site.cache / (merged_name_start(site) + kOneRuntimeLabel + sha256_of(library).substr(0, 12));
  fill_folder(site, folder, {{.library_name = library}});
  return folder;
}

void remove_merged_vendors(const Site& site) {
  for (const auto& folder : list_folder(site.cache)) {
    if (!is_merged_folder(folder, site) || !is_trusted_file(folder)) continue;
    fs::remove_all(folder);
    remove_if_empty(site.cache);
  }
}

}  // namespace clb
