#include "doctor/checks.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// Whether the user set the variable. We set some ourselves, to point the loader at an install.
bool set_by_caller(const CheckContext& context, const std::string& name) {
  const Environment own = current_environment();
  return context.environment.contains(name) && own.contains(name) &&
         own.at(name) == context.environment.at(name);
}

// The result is empty if the loader can use what the variable names.
std::string why_unusable(const CheckContext& context, const std::string& value) {
  std::error_code ignored;
  if (fs::is_directory(value, ignored)) return "";
  if (context.icd_list.folder.empty() && context.rules.is_ocl_icd) {
    const DriverSource& source = context.icd_list.sources.back();
    if (source.icd.empty() ? locate_library(value, context.environment).has_value() : path_exists(source.icd))
      return "";
  }
  if (value.empty()) return "this loader takes an empty value for a folder's name";
  if (path_exists(value)) return "this loader takes only a folder there, not a file";
  return contains(value, ":") ? "it takes one name, not a list" : "there is no such folder or file";
}

// Returns the default folder's registrations whose libraries the loader will not get.
Strings hidden_registrations(const CheckContext& context) {
  Strings hidden;
  for (const auto& usual : read_registrations(context.rules.default_folder)) {
    const bool loaded = std::ranges::any_of(context.icd_list.sources, [&](const DriverSource& source) {
      return locate_library(intended_library(source.library_name), context.environment) == usual.library;
    });
    if (usual.library && !loaded) hidden.push_back(usual.file);
  }
  return hidden;
}

// Returns whether the variable that chose the folder leaves the loader with nothing.
bool check_chosen_folder(CheckContext& context) {
  const std::string name = context.icd_list.chosen_by;
  if (name.empty() || !set_by_caller(context, name)) return false;
  const std::string setting = settings_text({name}, context.environment);
  if (const std::string reason = why_unusable(context, context.environment.at(name)); !reason.empty()) {
    context.report({"variable-invalid", Severity::error, name,
                    fmt::format("{} leaves the loader with no vendors folder: {}.", setting, reason),
                    unset_command({name})});
    return true;
  }
  const Strings hidden = hidden_registrations(context);
  if (hidden.empty()) return false;
  const bool bare = context.icd_list.sources.empty();
  const bool ours = context.is_private_vendors_folder(context.icd_list.folder);
  context.report({"variable-hides-runtimes",
                  bare   ? Severity::error
                  : ours ? Severity::note
                         : Severity::error_if_nothing_works,
                  name,
                  fmt::format("{} {}hides {}.", setting, bare ? "names a folder with no .icd file, and " : "",
                              listing(hidden, 4)),
                  ours && !bare ? fmt::format("eval \"$({} env --with-system)\"", context.target.command)
                                : unset_command({name})});
  return bare;
}

// A loader silently skips a layer that it cannot open.
void check_layers(CheckContext& context) {
  const std::string name = "OPENCL_LAYERS";
  if (context.loader.empty() || !set_by_caller(context, name) || context.environment.at(name).empty()) return;
  const std::string setting = settings_text({name}, context.environment);
  Strings missing = without(split(context.environment.at(name), ':'), {""});
  std::erase_if(missing,
                [&](const auto& layer) { return locate_library(layer, context.environment).has_value(); });
  if (!has(context.rules.variables, name)) {
    context.report(
        {"variable-ignored", Severity::warning, name,
         fmt::format("{} does nothing: the loader {} has no layers.", setting, context.loader.string()),
         unset_command({name})});
  } else if (!missing.empty()) {
    context.report({"variable-invalid", Severity::warning, name,
                    fmt::format("{} names a layer that is not there: {}.", setting, listing(missing)),
                    unset_command({name})});
  } else {
    context.report(
        {"layers-active", Severity::note, name,
         setting + " puts layers between programs and every runtime, which can change what they see.",
         unset_command({name})});
  }
}

}  // namespace

void check_variables(CheckContext& context) {
  check_layers(context);
  for (const std::string name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"}) {
    if (context.loader.empty() || !set_by_caller(context, name) || context.environment.at(name).empty() ||
        has(context.rules.variables, name)) {
      continue;
    }
    context.report(
        {"variable-ignored", Severity::error_if_nothing_works, name,
         fmt::format("{} does nothing: the loader {} does not read it. A program that brings another "
                     "loader may see other platforms.",
                     settings_text({name}, context.environment), context.loader.string()),
         unset_command({name})});
  }
  context.icd_list = list_icds(context.rules, context.environment);
  while (check_chosen_folder(context)) {
    context.environment.erase(context.icd_list.chosen_by);
    context.icd_list = list_icds(context.rules, context.environment);
  }
}

void check_default_platform(CheckContext& context) {
  const Enumeration& enumeration = context.enumeration();
  const std::string name = "OCL_ICD_DEFAULT_PLATFORM";
  if (!context.environment.contains(name) || !has(context.rules.variables, name) ||
      enumeration.platforms.empty())
    return;
  const std::string& value = context.environment.at(name);
  const auto index = parse_integer(value.substr(std::min(value.find_first_not_of(' '), value.size())));
  if (index && static_cast<std::size_t>(*index) < enumeration.platforms.size()) return;
  context.report({"variable-invalid", Severity::warning, name,
                  fmt::format("{} is not an index from 0 to {}, so programs that name no platform get none.",
                              settings_text({name}, context.environment), enumeration.platforms.size() - 1),
                  unset_command({name})});
}

}  // namespace clb
