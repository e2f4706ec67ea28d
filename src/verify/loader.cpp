#include "verify/loader.hpp"

#include <fmt/format.h>

#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/shared_library.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

std::optional<std::string> effective_variable(const LoaderRules& rules, const Environment& environment,
                                              const char* name) {
  const auto found = environment.find(name);
  if (found == environment.end() || !has(rules.variables, name)) return std::nullopt;
  if (found->second.empty() && rules.is_ocl_icd) return std::nullopt;
  return found->second;
}

DriverSource source_in(const fs::path& icd, const LoaderRules& rules) {
  return {.icd = icd, .library_name = name_as_read(try_read_file(icd).value_or(""), rules.is_ocl_icd)};
}

}  // namespace

LoaderRules read_loader_rules(const fs::path& loader) {
  const std::string bytes = try_read_file(loader).value_or("");
  LoaderRules rules{.is_ocl_icd = contains(bytes, "OCL Icd free software"),
                    .default_folder = kSystemVendorsFolder,
                    .reads_icd_files = contains(bytes, "clIcdGetPlatformIDsKHR")};
  for (const auto& name : loader_variables()) {
    if (contains(bytes, name)) rules.variables.push_back(name);
  }
  for (const auto& text : split(bytes, '\0')) {
    if (!text.starts_with('/') || !(text.ends_with("/vendors") || text.ends_with("/vendors/"))) continue;
    rules.default_folder = text.substr(0, text.find_last_not_of('/') + 1);
    break;
  }
  return rules;
}

IsolatedVendors::IsolatedVendors(ProbeOptions options, const Strings& libraries)
    : vendors_(scratch_folder(), "clbootstrap-vendors-"), options_(std::move(options)) {
  // Names do not decide the order of readdir, so the files are made first and filled as they are listed.
  for (std::size_t i = 0; i < libraries.size(); ++i)
    write_file(vendors_.path() / fmt::format("{}.icd", i), "");
  auto library = libraries.begin();
  for (const auto& file : icd_files_as_listed(vendors_.path())) write_file(file, icd_bytes_for(*library++));
  point_loader_at(options_.environment, vendors_.path());
}

IcdList list_icds(const LoaderRules& rules, const Environment& environment) {
  IcdList icd_list{.folder = rules.default_folder};
  for (const auto& name :
       split(effective_variable(rules, environment, "OCL_ICD_FILENAMES").value_or(""), ':')) {
    if (!name.empty()) icd_list.sources.push_back({.variable = "OCL_ICD_FILENAMES", .library_name = name});
  }
  fs::path base = icd_list.folder;
  for (const char* name : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"}) {
    const auto value = effective_variable(rules, environment, name);
    if (!value) continue;
    base = icd_list.folder;
    icd_list.folder = *value;
    icd_list.chosen_by = name;
  }
  std::error_code ignored;
  if (rules.is_ocl_icd && icd_list.chosen_by == "OCL_ICD_VENDORS" &&
      !fs::is_directory(icd_list.folder, ignored)) {
    const fs::path named = std::exchange(icd_list.folder, {});
    const bool in_base = !named.has_parent_path() && path_exists(base / named);
    icd_list.sources.push_back(named.extension() == ".icd"
                                   ? source_in(in_base ? base / named : named, rules)
                                   : DriverSource{.variable = icd_list.chosen_by, .library_name = named});
    return icd_list;
  }
  if (!icd_list.folder.has_filename()) icd_list.folder = icd_list.folder.parent_path();
  for (const auto& file : icd_files_as_listed(icd_list.folder))
    icd_list.sources.push_back(source_in(file, rules));
  return icd_list;
}

std::optional<fs::path> locate_library(const std::string& name, const Environment& environment) {
  if (!name.empty() && !contains(name, "/") && environment.contains("LD_LIBRARY_PATH")) {
    for (const fs::path folder : split(environment.at("LD_LIBRARY_PATH"), ':')) {
      if (auto found = find_shared_library("." / folder / name)) return found;
    }
  }
  return find_shared_library(name);
}

std::vector<DriverSource> sources_of_platforms(const Enumeration& enumeration, const ProbeOptions& options) {
  std::vector<DriverSource> result(enumeration.platforms.size());
  if (enumeration.platforms.empty()) return result;
  std::vector<DriverSource> unmatched;
  // Returns whether any platform comes from the library. If an .icd has copies, each copy is matched with one
  // of the platforms.
  const auto claim = [&](const DriverSource& source, const fs::path& library) {
    bool claimed = false;
    Strings names;
    for (const auto& platform : enumeration.platforms) {
      if (platform.library != library) continue;
      claimed = true;
      if (!result[platform.index].origin().empty() || has(names, platform.name)) continue;
      names.push_back(platform.name);
      result[platform.index] = source;
    }
    return claimed;
  };
  for (const auto& source : list_icds(read_loader_rules(enumeration.loader), options.environment).sources) {
    const auto library = locate_library(source.library_name, options.environment);
    if (library && !claim(source, *library)) unmatched.push_back(source);
  }
  // A runtime may keep its functions in another library than the one that it registers.
  for (const auto& source : unmatched) {
    if (std::ranges::none_of(result, [](const auto& known) { return known.origin().empty(); })) break;
    for (const auto& platform :
         enumerate_platforms(IsolatedVendors(options, {source.library_name}).options()).platforms)
      claim(source, platform.library);
  }
  return result;
}

std::optional<ProbeFailure> first_failing_driver(const Enumeration& enumeration,
                                                 const ProbeOptions& options) {
  if (enumeration.loader.empty()) return std::nullopt;
  const LoaderRules rules = read_loader_rules(enumeration.loader);
  for (const auto& source : list_icds(rules, options.environment).sources) {
    if (source.library_name.empty()) continue;
    const LibraryTrial trial = load_library(options, source.library_name, !rules.is_ocl_icd);
    std::optional<ProbeFailure> failure = trial.failure;
    // A driver that the loader merely skips cannot be what stopped the probe.
    if (!trial.dlerror.empty() && !enumeration.failure)
      failure = {Stage::load, "it cannot be loaded", trial.dlerror};
    if (!failure) continue;
    failure->message = fmt::format("the driver of {}: {}", source.origin(), failure->message);
    return failure;
  }
  return std::nullopt;
}

}  // namespace clb
