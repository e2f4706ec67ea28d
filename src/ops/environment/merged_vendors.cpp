#include "ops/environment/merged_vendors.hpp"

#include "base/sha256.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "ops/environment/ordered_vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/trust.hpp"
#include "verify/loader.hpp"

namespace clb {
namespace {

constexpr const char* kOneRuntimeLabel = "-only-";

std::string merged_name_start(const InstallLayout& layout) {
  return "vendors-" + sha256_of(layout.prefix.root().string()).substr(0, 12);
}

bool is_merged_folder(const fs::path& folder, const InstallLayout& layout) {
  return folder.parent_path() == layout.cache &&
         folder.filename().string().starts_with(merged_name_start(layout));
}

void fill_folder(const InstallLayout& layout, const fs::path& folder,
                 const std::vector<DriverSource>& sources) {
  refuse_untrusted_folder(layout.cache, kCacheRole);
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

fs::path merged_vendors(const InstallLayout& layout, const Environment& environment) {
  // OCL_ICD_FILENAMES is passed on unchanged, so its libraries need no file in the folder.
  const IcdList callers =
      list_icds({true, kSystemVendorsFolder, {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}}, environment);
  const bool has_custom_folder = real_path(callers.folder) != real_path(kSystemVendorsFolder) &&
                                 real_path(callers.folder) != real_path(layout.prefix.private_vendors());
  const bool registered = layout.vendors == kSystemVendorsFolder;
  if (registered && !has_custom_folder) return layout.vendors;

  fs::path folder = layout.cache / merged_name_start(layout);
  std::vector<DriverSource> others;
  if (is_merged_folder(callers.folder, layout) &&
      !contains(callers.folder.filename().string(), kOneRuntimeLabel)) {
    // An earlier `env` has replaced the caller's variable, so only this folder still records what it named.
    if (callers.folder != folder) others = sources_in_order(callers.folder);
    folder = callers.folder;
  } else if (has_custom_folder) {
    folder += "-" + sha256_of(fs::absolute(environment.at(callers.chosen_by)).string()).substr(0, 12);
    others = callers.sources;
  }
  std::ranges::copy(sources_listed_in(kSystemVendorsFolder), std::back_inserter(others));

  // What the caller's programs got first stays first, and ours come last.
  std::vector<DriverSource> sources;
  for (const auto& source : others) {
    if (!source.library_name.empty() && !is_within(source.library_name, layout.prefix.store()))
      add_once(sources, source, environment);
  }
  for (const auto& source : sources_listed_in(layout.prefix.private_vendors()))
    add_once(sources, source, environment);
  fill_folder(layout, folder, sources);
  return folder;
}

fs::path vendors_with_only(const InstallLayout& layout, const std::string& library) {
  fs::path folder =
      layout.cache / (merged_name_start(layout) + kOneRuntimeLabel + sha256_of(library).substr(0, 12));
  fill_folder(layout, folder, {{.library_name = library}});
  return folder;
}

void remove_merged_vendors(const InstallLayout& layout) {
  for (const auto& folder : list_folder(layout.cache)) {
    if (!is_merged_folder(folder, layout) || !is_trusted_file(folder)) continue;
    fs::remove_all(folder);
    remove_if_empty(layout.cache);
  }
}

}  // namespace clb
