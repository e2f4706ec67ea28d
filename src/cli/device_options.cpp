#include "cli/device_options.hpp"

#include "icd/vendors.hpp"
#include "ops/exposure.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "verify/probe_environment.hpp"

namespace clb {

Environment environment_for_looking(const Site& site, const Generation& generation) {
  Environment environment = current_environment();
  // As after `env --with-system`, whose folder holds more than ours.
  const auto folder = variable("OCL_ICD_VENDORS");
  const bool in_view = folder && std::ranges::any_of(generation.runtimes(), [&](const Component& component) {
                         const fs::path own =
                             real_path(site.prefix.own_vendors() / own_icd_name(component.name));
                         return std::ranges::count(icd_files_as_listed(*folder), own, real_path) > 0;
                       });
  if (site.vendors != kSystemVendorsFolder && !in_view &&
      !(site.is_user_install() && generation.runtimes().empty()))
    point_loader_at(environment, site.vendors);
  add_what_runtimes_need(environment, site, generation);
  return environment;
}

OptionSpec timeout_option() {
  return {"--timeout", "SECONDS", "When to take a silent driver for hung (default: 60)"};
}

ProbeOptions probe_options(Environment environment, const Arguments& arguments) {
  return {.environment = std::move(environment),
          .timeout = std::chrono::seconds(arguments.number("--timeout", 1).value_or(60))};
}

OptionSpec runtime_option() {
  return {"--runtime", "NAME", "Only this stored or registered runtime, such as intel or pocl@7.1"};
}

bool asks_for_all_runtimes(const Arguments& arguments) {
  return lowercase(trim(arguments.text("--runtime"))) == "all";
}

std::optional<NamedRuntime> runtime_from(Context& context, const Arguments& arguments) {
  if (!arguments.flag("--runtime")) return std::nullopt;
  if (asks_for_all_runtimes(arguments))
    throw Error("--runtime all is for bench and verify; here, name one runtime").of_kind(ErrorKind::usage);
  return pick_runtime(arguments.text("--runtime"), context.site(), context.console());
}

View::View(Context& context, const Arguments& arguments, const std::optional<NamedRuntime>& runtime)
    : generation_(context.site().prefix.read_state().active()),
      options_(probe_options(environment_for_looking(context.site(), generation_), arguments)) {
  if (!runtime) return;
  generation_ = {};
  options_.environment.merge(runtime->environment());
  alone_.emplace(options_, Strings{runtime->library});
}

std::vector<OptionSpec> with_device_options(std::vector<OptionSpec> others) {
  others.push_back(runtime_option());
  others.push_back({"--platform", "TEXT", "Only platforms with this in their name, or with this index"});
  others.push_back({"--device", "TEXT", "Only devices with this in their name, or of this type or index"});
  others.push_back(timeout_option());
  return others;
}

Selection selection_from(const Arguments& arguments) {
  return {arguments.text("--platform"), arguments.text("--device")};
}

}  // namespace clb
