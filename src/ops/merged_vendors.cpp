#include "ops/merged_vendors.hpp"

#include <unistd.h>

#include "base/sha256.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/trust.hpp"
#include "verify/loader.hpp"

namespace clb {
namespace {

constexpr const char* kCallersLabel = "own-";
constexpr const char* kOneRuntimeLabel = "-only-";

// Each is to be a link to its .icd, or without one to name the library.
using FolderContents = std::map<std::string, DriverSource>;

std::string merged_name_start(const Site& site) {
  return "vendors-" + sha256_of(site.prefix.root().string()).substr(0, 12);
}

bool is_merged_folder(const fs::path& folder, const Site& site) {
  return folder.parent_path() == site.cache &&
         folder.filename().string().starts_with(merged_name_start(site));
}

// Programs may be reading the folder, and other runs writing it, so what is right is left alone.
void fill_folder(const Site& site, const fs::path& folder, const FolderContents& contents) {
  refuse_untrusted_folder(site.cache, kCacheRole);
  make_trusted_folders(folder);
  std::error_code raced;
  for (const auto& file : list_folder(folder)) {
    if (file.extension() == ".icd" && !contents.contains(file.filename())) fs::remove(file, raced);
  }
  for (const auto& [name, source] : contents) {
    if (path_exists(folder / name)) continue;
    const fs::path unfinished = folder / fmt::format("{}.new", getpid());
    fs::remove(unfinished);
    if (source.icd.empty()) {
      write_file(unfinished, icd_bytes_for(source.library_name));
    } else {
      fs::create_symlink(fs::absolute(source.icd), unfinished);
    }
    fs::rename(unfinished, folder / name);
  }
}

void add_registrations(FolderContents& contents, const fs::path& folder, const std::string& label) {
  for (const auto& registration : read_registrations(folder)) {
    contents[label + registration.file.filename().string()] = {.icd = registration.file,
                                                               .library_name = registration.library_name};
  }
}

// A library that is registered twice gives its platform twice.
bool holds_library_of(const FolderContents& contents, const DriverSource& source,
                      const Environment& environment) {
  const auto library = locate_library(intended_library(source.library_name), environment);
  return library && std::ranges::any_of(contents, [&](const auto& entry) {
           return locate_library(entry.second.library_name, environment) == library;
         });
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

  FolderContents contents;
  add_registrations(contents, kSystemVendorsFolder, registered ? "" : "system-");
  if (!registered) add_registrations(contents, site.prefix.own_vendors(), "");
  fs::path folder = site.cache / merged_name_start(site);
  if (is_merged_folder(callers.folder, site) &&
      !contains(callers.folder.filename().string(), kOneRuntimeLabel)) {
    folder = callers.folder;
    for (const auto& source : callers.sources) {
      if (source.icd.filename().string().starts_with(kCallersLabel)) contents[source.icd.filename()] = source;
    }
  } else if (has_own_choice) {
    folder += "-" + sha256_of(fs::absolute(environment.at(callers.chosen_by)).string()).substr(0, 12);
    for (const auto& source : callers.sources) {
      if (holds_library_of(contents, source, environment)) continue;
      contents[kCallersLabel + (source.icd.empty() ? "library.icd" : source.icd.filename().string())] =
          source;
    }
  }
  fill_folder(site, folder, contents);
  return folder;
}

fs::path vendors_with_only(const Site& site, const std::string& library) {
  fs::path folder =
      site.cache / (merged_name_start(site) + kOneRuntimeLabel + sha256_of(library).substr(0, 12));
  fill_folder(site, folder, {{"chosen.icd", {.library_name = library}}});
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
