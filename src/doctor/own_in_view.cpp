// Each runtime has been tried in a folder of our making. That says nothing of what this shell's programs get.
#include "doctor/checks.hpp"
#include "icd/placement.hpp"
#include "ops/proof.hpp"
#include "os/paths.hpp"
#include "plan/origin.hpp"
#include "verify/platform_order.hpp"

namespace clb {
namespace {

// "Programs here get A (from x.icd) and B (from OCL_ICD_FILENAMES)"
std::string what_programs_get(const Survey& survey, const ProbeOptions& options) {
  const std::vector<DriverSource> sources = sources_of_platforms(survey, options);
  Strings names;
  for (const auto& platform : survey.platforms) {
    const std::string origin = sources[platform.index].origin();
    names.push_back(
        fmt::format("{} (from {})", platform.name, origin.empty() ? platform.library.string() : origin));
  }
  return "Programs in this shell get " + (names.empty() ? "no platform" : listing(names));
}

// The reason, and the command that mends it.
std::pair<std::string, std::string> why_not_loaded(const Examination& exam, const Component& runtime) {
  const Site& site = exam.patient.site.value();
  const Environment& environment = exam.patient.options.environment;
  const auto is_listed_with = [&](const Environment& changed) {
    ProbeOptions options = exam.patient.options;
    options.environment = changed;
    return platform_of(runtime, site, survey_platforms(options)) != nullptr;
  };
  if (const auto folder = environment.find("OCL_ICD_VENDORS");
      folder != environment.end() && !folder->second.ends_with('/')) {
    Environment with_slash = environment;
    with_slash[folder->first] += "/";
    if (is_listed_with(with_slash)) {
      return {fmt::format("the loader {} reads no file from {} unless that ends in a slash",
                          exam.loader.string(), settings_text({folder->first}, environment)),
              "export " + settings_text({folder->first}, with_slash)};
    }
  }
  for (const std::string name : {"OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    Environment without_it = environment;
    if (without_it.erase(name) == 0 || !is_listed_with(without_it)) continue;
    return {fmt::format(fmt::runtime(name == exam.view.chosen_by ? "{} points the loader away from {}"
                                                                 : "with {}, the loader passes over {}"),
                        settings_text({name}, environment), site.registration_of(runtime).string()),
            unset_command({name})};
  }
  const std::string through_env = fmt::format("eval \"$({} env --with-system)\"", exam.patient.command);
  if (real_path(exam.view.folder) != real_path(site.vendors)) {
    return {fmt::format("the loader {} reads {}, and it is registered in {}", exam.loader.string(),
                        exam.view.folder.empty() ? "no folder" : exam.view.folder.string(),
                        site.vendors.string()),
            through_env};
  }
  return {fmt::format("the loader {} passes over {}, although that works alone", exam.loader.string(),
                      site.registration_of(runtime).string()),
          fmt::format("eval \"$({} env)\"", exam.patient.command)};
}

void check_loaded(Examination& exam, const Component& runtime) {
  const Site& site = exam.patient.site.value();
  if (platform_of(runtime, site, exam.survey()) != nullptr) return;
  const auto driver =
      std::ranges::find(exam.drivers, Origin::of(runtime).library(runtime, site), &Driver::library);
  // One that offers no platform even alone has its own finding.
  if (driver != exam.drivers.end() && driver->working.empty()) return;
  if (driver != exam.drivers.end()) driver->working.clear();
  const auto [reason, fix] = why_not_loaded(exam, runtime);
  exam.report({"install-not-loaded", Severity::error_if_nothing_works, site.registration_of(runtime),
               fmt::format("{}. {} is not among them: {}.",
                           what_programs_get(exam.survey(), exam.patient.options), runtime.label(), reason),
               fix});
}

void check_place(Examination& exam) {
  const Site& site = exam.patient.site.value();
  if (real_path(exam.view.folder) != real_path(site.vendors)) return;
  const auto order =
      ahead_of_hardware(platform_orders(exam.survey(), exam.patient.options), site.prefix.store());
  const Component* runtime = order ? exam.own_component(order->ahead.library) : nullptr;
  if (!order || runtime == nullptr) return;
  const fs::path file = site.registration_of(*runtime);
  Finding finding{
      "install-comes-first", Severity::warning, file,
      fmt::format("With {}, programs get {} before {}, so one that takes the first platform runs on the CPU.",
                  order->loaders, runtime->label(), order->behind.name),
      fmt::format("{0} uninstall {1} && clbootstrap install {1} --user", exam.patient.command,
                  runtime->recipe())};
  // Otherwise it is the loader's sorting or a variable, which no name changes.
  if (!foreign_icds_after(file).empty()) finding.repair = Repair{.drifted = file};
  exam.report(finding);
}

}  // namespace

void check_own_in_view(Examination& exam) {
  const Patient& patient = exam.patient;
  if (!patient.site || patient.generation.runtimes().empty()) return;
  const auto& environment = patient.options.environment;
  if (environment.contains("OCL_ICD_VENDORS") &&
      environment.at("OCL_ICD_VENDORS") != variable("OCL_ICD_VENDORS")) {
    const ProbeOptions shell{.environment = current_environment(), .timeout = patient.options.timeout};
    exam.report(
        {"install-not-in-view", Severity::note, "OCL_ICD_VENDORS",
         fmt::format(
             "{}. They do not read {}, which is what this examines. They reach it through `{} run`, or "
             "after the command below.",
             what_programs_get(survey_platforms(shell), shell), patient.site->vendors.string(),
             patient.command),
         fmt::format("eval \"$({} env)\"", patient.command)});
  }
  // An error that is already known is the cause.
  if (exam.loader.empty() || exam.has_error() || exam.survey().failure) return;
  for (const auto& runtime : patient.generation.runtimes()) check_loaded(exam, runtime);
  check_place(exam);
}

}  // namespace clb
