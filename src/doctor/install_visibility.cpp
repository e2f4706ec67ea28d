// Checks that this shell's programs get our runtimes. The earlier checks do not show that, since they run
// each runtime from a temporary vendors folder.
#include "doctor/checks.hpp"
#include "icd/placement.hpp"
#include "ops/proof/proof.hpp"
#include "os/paths.hpp"
#include "plan/origin.hpp"
#include "verify/platform_order.hpp"

namespace clb {
namespace {

// Returns a text such as "Programs here get A (from x.icd) and B (from OCL_ICD_FILENAMES)".
std::string what_programs_get(const Enumeration& enumeration, const ProbeOptions& options) {
  const std::vector<DriverSource> sources = sources_of_platforms(enumeration, options);
  Strings names;
  for (const auto& platform : enumeration.platforms) {
    const std::string origin = sources[platform.index].origin();
    names.push_back(
        fmt::format("{} (from {})", platform.name, origin.empty() ? platform.library.string() : origin));
  }
  return "Programs in this shell get " + (names.empty() ? "no platform" : listing(names));
}

// Returns the reason, and the command that fixes it.
std::pair<std::string, std::string> why_not_loaded(const CheckContext& context, const Component& runtime) {
  const InstallLayout& layout = context.target.layout.value();
  const Environment& environment = context.target.options.environment;
  const auto is_listed_with = [&](const Environment& changed) {
    ProbeOptions options = context.target.options;
    options.environment = changed;
    return platform_of(runtime, layout, enumerate_platforms(options)) != nullptr;
  };
  if (const auto folder = environment.find("OCL_ICD_VENDORS");
      folder != environment.end() && !folder->second.ends_with('/')) {
    Environment with_slash = environment;
    with_slash[folder->first] += "/";
    if (is_listed_with(with_slash)) {
      return {fmt::format("the loader {} reads no file from {} unless that ends in a slash",
                          context.loader.string(), settings_text({folder->first}, environment)),
              "export " + settings_text({folder->first}, with_slash)};
    }
  }
  for (const std::string name : {"OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    Environment without_it = environment;
    if (without_it.erase(name) == 0 || !is_listed_with(without_it)) continue;
    return {
        fmt::format(fmt::runtime(name == context.icd_list.chosen_by ? "{} points the loader away from {}"
                                                                    : "with {}, the loader passes over {}"),
                    settings_text({name}, environment), layout.registration_of(runtime).string()),
        unset_command({name})};
  }
  const std::string through_env = fmt::format("eval \"$({} env --with-system)\"", context.target.command);
  if (real_path(context.icd_list.folder) != real_path(layout.vendors)) {
    return {fmt::format("the loader {} reads {}, and it is registered in {}", context.loader.string(),
                        context.icd_list.folder.empty() ? "no folder" : context.icd_list.folder.string(),
                        layout.vendors.string()),
            through_env};
  }
  return {fmt::format("the loader {} passes over {}, although that works alone", context.loader.string(),
                      layout.registration_of(runtime).string()),
          fmt::format("eval \"$({} env)\"", context.target.command)};
}

void check_loaded(CheckContext& context, const Component& runtime) {
  const InstallLayout& layout = context.target.layout.value();
  if (platform_of(runtime, layout, context.enumeration()) != nullptr) return;
  const auto driver =
      std::ranges::find(context.drivers, Origin::of(runtime).library(runtime, layout), &Driver::library);
  // A runtime that offers no platform even alone already has a finding.
  if (driver != context.drivers.end() && driver->working.empty()) return;
  if (driver != context.drivers.end()) driver->working.clear();
  const auto [reason, fix] = why_not_loaded(context, runtime);
  context.report(
      {"install-not-loaded", Severity::error_if_nothing_works, layout.registration_of(runtime),
       fmt::format("{}. {} is not among them: {}.",
                   what_programs_get(context.enumeration(), context.target.options), runtime.label(), reason),
       fix});
}

void check_place(CheckContext& context) {
  const InstallLayout& layout = context.target.layout.value();
  if (real_path(context.icd_list.folder) != real_path(layout.vendors)) return;
  const auto order = ahead_of_hardware(platform_orders(context.enumeration(), context.target.options),
                                       layout.prefix.store());
  const Component* runtime = order ? context.installed_component(order->ahead.library) : nullptr;
  if (!order || runtime == nullptr) return;
  const fs::path file = layout.registration_of(*runtime);
  Finding finding{
      "install-comes-first", Severity::warning, file,
      fmt::format("With {}, programs get {} before {}, so one that takes the first platform runs on the CPU.",
                  order->loaders, runtime->label(), order->behind.name),
      fmt::format("{0} uninstall {1} && clbootstrap install {1} --user", context.target.command,
                  runtime->recipe())};
  // Renaming our file helps only if another comes after it. Otherwise the loader's sorting or a variable
  // decides the order.
  if (!foreign_icds_after(file).empty()) finding.repair = Repair{.drifted = file};
  context.report(finding);
}

}  // namespace

void check_install_visibility(CheckContext& context) {
  const DiagnosisTarget& target = context.target;
  if (!target.layout || target.generation.runtimes().empty()) return;
  const auto& environment = target.options.environment;
  if (environment.contains("OCL_ICD_VENDORS") &&
      environment.at("OCL_ICD_VENDORS") != variable("OCL_ICD_VENDORS")) {
    const ProbeOptions shell{.environment = current_environment(), .timeout = target.options.timeout};
    context.report(
        {"install-not-in-view", Severity::note, "OCL_ICD_VENDORS",
         fmt::format(
             "{}. They do not read {}, which is what this examines. They reach it through `{} run`, or "
             "after the command below.",
             what_programs_get(enumerate_platforms(shell), shell), target.layout->vendors.string(),
             target.command),
         fmt::format("eval \"$({} env)\"", target.command)});
  }
  // An error that is already known is the cause.
  if (context.loader.empty() || context.has_error() || context.enumeration().failure) return;
  for (const auto& runtime : target.generation.runtimes()) check_loaded(context, runtime);
  check_place(context);
}

}  // namespace clb
