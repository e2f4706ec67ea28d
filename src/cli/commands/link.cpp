#include "cli/commands/commands.hpp"
#include "cli/device_options.hpp"
#include "cli/environments.hpp"
#include "icd/vendors.hpp"
#include "ops/exposure.hpp"
#include "ops/links.hpp"
#include "ops/proof.hpp"
#include "verify/probe_environment.hpp"
#include "verify/surroundings.hpp"

namespace clb {
namespace {

// Nothing if each runtime of ours runs a kernel for the environment's programs.
std::optional<ProbeFailure> failure_in(const PythonEnvironment& python, const Site& site,
                                       const Generation& active) {
  Environment environment = with_link(neutral_environment(kSystemVendorsFolder, true), python, site);
  add_what_runtimes_need(environment, site, active);
  const Trial trial = try_as_program(surrounding_of(python).applied_to({.environment = environment}));
  for (const auto& runtime : trial.works() ? active.runtimes() : std::vector<Component>{}) {
    const Platform* platform = platform_of(runtime, site, trial.survey);
    if (platform == nullptr || platform->devices.empty())
      return ProbeFailure{"platform", "the loader does not list " + runtime.label()};
  }
  return trial.failure;
}

void link_environment(Context& context, const PythonEnvironment& python, const Generation& active) {
  const Site& site = context.site();
  // Until conda has installed a loader, there is nothing to try.
  const bool can_be_tried = !python.is_conda || !python.own_loader().empty();
  refuse_untrusted_environment(python);
  const bool was_linked = is_linked(python, site);
  Json& json = context.result()["links"].emplace_back(
      Json{{"environment", python.root.string()}, {"linked", was_linked}});
  if (can_be_tried && !failure_in(python, site, active) && !was_linked) {
    // A second registration would list each platform twice.
    return context.print(
        fmt::format("Programs of {} find the runtimes without a link. Nothing to do.", python.label()));
  }
  std::vector<Action> actions;
  for (const auto& file : files_of_link(python, site, active))
    actions.push_back({"link", "Write " + file.string()});
  if (actions.empty()) throw Error("{} has no Python to link", python.label());
  if (!context.approve(actions)) return;

  const Link link = add_link(python, site, active);
  if (const auto failure = can_be_tried ? failure_in(python, site, active) : std::nullopt) {
    if (!was_linked) remove_link(link, site);
    throw Error("with the link, programs of {} fail {}", python.label(), failure->text())
        .quoting(failure->log)
        .hint("to find the cause: {} doctor -- PROGRAM", context.command_for_site());
  }
  json["linked"] = true;
  context.result()["changed"] = true;
  context.console().lasting(fmt::format("{} is linked.", python.root.string()));
  context.print(fmt::format(
      "Linked {}. {}", python.label(),
      can_be_tried ? "A kernel ran right through its loader."
                   : "It has no OpenCL loader yet; one that conda installs will follow the link."));
  if (const auto folder = variable("OCL_ICD_VENDORS"))
    context.console().warn(
        fmt::format("this shell sets OCL_ICD_VENDORS={}, which its loader reads instead", *folder));
}

int run_link(Context& context, const Arguments& arguments) {
  const std::vector<PythonEnvironment> environments = environments_named(arguments.operands);
  const Generation active = context.session().state().active();
  if (active.runtimes().empty()) {
    throw Error("no runtime is installed in {}, so there is nothing to link",
                context.site().prefix.root().string())
        .hint("{} install pocl", context.command_for_site());
  }
  context.result().update({{"changed", false}, {"links", Json::array()}});
  for (const auto& python : environments) link_environment(context, python, active);
  return 0;
}

}  // namespace

CommandSpec link_command() {
  return {
      .name = "link",
      .summary = "Show the active runtimes to a conda environment or a virtualenv",
      .operand = {"ENV", "Its folder, or a conda environment's name (default: the active one)", false, true},
      .run = run_link,
      .changes_machine = true};
}

}  // namespace clb
