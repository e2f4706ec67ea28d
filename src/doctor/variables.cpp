#include "doctor/checks.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// Not by us, to point the loader at an install.
bool set_by_caller(const Examination& exam, const std::string& name) {
  const Environment own = current_environment();
  return exam.environment.contains(name) && own.contains(name) && own.at(name) == exam.environment.at(name);
}

// Empty if the loader can use what the variable names.
std::string why_unusable(const Examination& exam, const std::string& value) {
  std::error_code ignored;
  if (fs::is_directory(value, ignored)) return "";
  if (exam.view.folder.empty() && exam.rules.is_ocl_icd) {
    const DriverSource& source = exam.view.sources.back();
    if (source.icd.empty() ? locate_library(value, exam.environment).has_value() : path_exists(source.icd))
      return "";
  }
  if (value.empty()) return "this loader takes an empty value for a folder's name";
  if (path_exists(value)) return "this loader takes only a folder there, not a file";
  return contains(value, ":") ? "it takes one name, not a list" : "there is no such folder or file";
}

// The default folder's registrations whose libraries the loader will not get.
Strings hidden_registrations(const Examination& exam) {
  Strings hidden;
  for (const auto& usual : read_registrations(exam.rules.default_folder)) {
    const bool loaded = std::ranges::any_of(exam.view.sources, [&](const DriverSource& source) {
      return locate_library(intended_library(source.library_name), exam.environment) == usual.library;
    });
    if (usual.library && !loaded) hidden.push_back(usual.file);
  }
  return hidden;
}

// Returns whether the variable that chose the folder leaves the loader with nothing.
bool check_chosen_folder(Examination& exam) {
  const std::string name = exam.view.chosen_by;
  if (name.empty() || !set_by_caller(exam, name)) return false;
  const std::string setting = settings_text({name}, exam.environment);
  if (const std::string reason = why_unusable(exam, exam.environment.at(name)); !reason.empty()) {
    exam.report({"variable-invalid", Severity::error, name,
                 fmt::format("{} leaves the loader with no vendors folder: {}.", setting, reason),
                 unset_command({name})});
    return true;
  }
  const Strings hidden = hidden_registrations(exam);
  if (hidden.empty()) return false;
  const bool bare = exam.view.sources.empty();
  const bool ours = exam.is_own_vendors_folder(exam.view.folder);
  exam.report({"variable-hides-runtimes",
               bare   ? Severity::error
               : ours ? Severity::note
                      : Severity::error_if_nothing_works,
               name,
               fmt::format("{} {}hides {}.", setting, bare ? "names a folder with no .icd file, and " : "",
                           listing(hidden, 4)),
               ours && !bare ? fmt::format("eval \"$({} env --with-system)\"", exam.patient.command)
                             : unset_command({name})});
  return bare;
}

// A loader passes over a layer that it cannot open, without a word.
void check_layers(Examination& exam) {
  const std::string name = "OPENCL_LAYERS";
  if (exam.loader.empty() || !set_by_caller(exam, name) || exam.environment.at(name).empty()) return;
  const std::string setting = settings_text({name}, exam.environment);
  Strings missing = without(split(exam.environment.at(name), ':'), {""});
  std::erase_if(missing,
                [&](const auto& layer) { return locate_library(layer, exam.environment).has_value(); });
  if (!has(exam.rules.variables, name)) {
    exam.report({"variable-ignored", Severity::warning, name,
                 fmt::format("{} does nothing: the loader {} has no layers.", setting, exam.loader.string()),
                 unset_command({name})});
  } else if (!missing.empty()) {
    exam.report({"variable-invalid", Severity::warning, name,
                 fmt::format("{} names a layer that is not there: {}.", setting, listing(missing)),
                 unset_command({name})});
  } else {
    exam.report({"layers-active", Severity::note, name,
                 setting + " puts layers between programs and every runtime, which can change what they see.",
                 unset_command({name})});
  }
}

}  // namespace

void check_variables(Examination& exam) {
  check_layers(exam);
  for (const std::string name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"}) {
    if (exam.loader.empty() || !set_by_caller(exam, name) || exam.environment.at(name).empty() ||
        has(exam.rules.variables, name)) {
      continue;
    }
    exam.report({"variable-ignored", Severity::error_if_nothing_works, name,
                 fmt::format("{} does nothing: the loader {} does not read it. A program that brings another "
                             "loader may see other platforms.",
                             settings_text({name}, exam.environment), exam.loader.string()),
                 unset_command({name})});
  }
  exam.view = loader_view(exam.rules, exam.environment);
  while (check_chosen_folder(exam)) {
    exam.environment.erase(exam.view.chosen_by);
    exam.view = loader_view(exam.rules, exam.environment);
  }
}

void check_default_platform(Examination& exam) {
  const Survey& survey = exam.survey();
  const std::string name = "OCL_ICD_DEFAULT_PLATFORM";
  if (!exam.environment.contains(name) || !has(exam.rules.variables, name) || survey.platforms.empty())
    return;
  const std::string& value = exam.environment.at(name);
  const auto index = parse_integer(value.substr(std::min(value.find_first_not_of(' '), value.size())));
  if (index && static_cast<std::size_t>(*index) < survey.platforms.size()) return;
  exam.report({"variable-invalid", Severity::warning, name,
               fmt::format("{} is not an index from 0 to {}, so programs that name no platform get none.",
                           settings_text({name}, exam.environment), survey.platforms.size() - 1),
               unset_command({name})});
}

}  // namespace clb
