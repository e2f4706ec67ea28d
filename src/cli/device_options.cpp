#include "cli/device_options.hpp"

#include "icd/vendors.hpp"
#include "ops/environment/variables.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "verify/probe_environment.hpp"

namespace clb {

Environment environment_for_probe(const InstallLayout& layout, const Generation& generation) {
  Environment environment = current_environment();
  // The folder may already show our runtimes among others, as it does after `env --with-system`.
  const auto folder = variable("OCL_ICD_VENDORS");
  const bool is_visible =
      folder && std::ranges::any_of(generation.runtimes(), [&](const Component& component) {
        const fs::path own = real_path(layout.prefix.private_vendors() / managed_icd_name(component.name));
        return std::ranges::count(icd_files_as_listed(*folder), own, real_path) > 0;
      });
  if (layout.vendors != kSystemVendorsFolder && !is_visible &&
      !(layout.is_user_install() && generation.runtimes().empty()))
    point_loader_at(environment, layout.vendors);
  add_what_runtimes_need(environment, layout, generation);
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
  return pick_runtime(arguments.text("--runtime"), context.layout(), context.console());
}

ProbeSetup::ProbeSetup(Context& context, const Arguments& arguments,
                       const std::optional<NamedRuntime>& runtime)
    : generation_(context.layout().prefix.read_state().active()),
      options_(probe_options(environment_for_probe(context.layout(), generation_), arguments)) {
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
