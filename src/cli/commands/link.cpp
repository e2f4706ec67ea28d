#include "cli/commands/commands.hpp"
#include "cli/device_options.hpp"
#include "cli/environments.hpp"
#include "icd/vendors.hpp"
#include "ops/environment/variables.hpp"
#include "ops/links/links.hpp"
#include "ops/proof/proof.hpp"
#include "verify/platform_order.hpp"
#include "verify/probe_environment.hpp"
#include "verify/program_libraries.hpp"

namespace clb {
namespace {

// Returns the options under which the probe runs like the environment's programs without a link.
ProbeOptions options_in(const PythonEnvironment& python, const InstallLayout& layout,
                        const Generation& active) {
  Environment environment = neutral_environment(kSystemVendorsFolder, true);
  add_what_runtimes_need(environment, layout, active);
  return program_library_of(python).applied_to({.environment = environment});
}

// The trial fails unless each of our runtimes runs a kernel for the environment's programs.
Trial trial_in(const PythonEnvironment& python, const InstallLayout& layout, const Generation& active) {
  ProbeOptions options = options_in(python, layout, active);
  options.environment = with_link(options.environment, python, layout);
  Trial trial = try_as_program(options);
  for (const auto& runtime : active.runtimes()) {
    const Platform* platform = platform_of(runtime, layout, trial.enumeration);
    if (trial.works() && (platform == nullptr || platform->devices.empty()))
      trial.failure = ProbeFailure{Stage::platform, "the loader does not list " + runtime.label()};
  }
  return trial;
}

// Throws unless the link adds our runtimes and leaves the environment's other platforms as they were.
void prove_link(Context& context, const PythonEnvironment& python, const Generation& active,
                const PlatformOrder& before) {
  Trial trial = trial_in(python, context.layout(), active);
  const PlatformOrder after = enumerated_order(trial.enumeration);
  for (const auto& platform : before.platforms) {
    const auto is_it = [&](const Platform& listed) { return is_same_platform(listed, platform); };
    if (trial.works() && std::ranges::none_of(after.platforms, is_it))
      trial.failure = ProbeFailure{Stage::device, platform.name + " no longer has a device"};
  }
  if (trial.failure) {
    throw Error("with the link, programs of {} fail {}", python.label(), trial.failure->text())
        .quoting(trial.failure->log)
        .hint("to find the cause: {} doctor -- PROGRAM", context.tool_command());
  }
  const auto change = change_of_first(before, after);
  if (!change || context.allows_first()) return;
  throw Error("our runtimes cannot be listed after the others of {}: {}", python.label(),
              change->as_first_platform())
      .hint("to show them to one program only: {} run -- PROGRAM", context.tool_command())
      .hint("to link all the same, run this again with --allow-first");
}

Error no_python_in(const PythonEnvironment& python) {
  return Error("{} has no Python to link: nothing in its bin/ reads a site-packages folder in its lib/",
               python.label())
      .hint("if its Python was removed or upgraded, make it again: python3 -m venv --clear {}",
            shell_quote(python.root.string()));
}

void link_environment(Context& context, const PythonEnvironment& python, const Generation& active) {
  const InstallLayout& layout = context.layout();
  if (!python.is_conda && python.site_packages().empty()) throw no_python_in(python);
  // Until conda has installed a loader, there is nothing to try.
  const bool can_be_tried = !python.is_conda || !python.bundled_loader().empty();
  refuse_untrusted_environment(python);
  const bool was_linked = is_linked(python, layout);
  Json& json = context.result()["links"].emplace_back(
      Json{{"environment", python.root.string()}, {"linked", was_linked}});
  if (can_be_tried && !was_linked && trial_in(python, layout, active).works()) {
    // A second registration would list each platform twice.
    return context.print(
        fmt::format("Programs of {} find the runtimes without a link. Nothing to do.", python.label()));
  }
  std::vector<Action> actions;
  for (const auto& file : files_of_link(python, layout, active))
    actions.push_back({"link", "Write " + file.string()});
  if (!context.approve(actions)) return;

  const bool is_new = can_be_tried && !was_linked;
  const PlatformOrder before =
      enumerated_order(is_new ? enumerate_platforms(options_in(python, layout, active)) : Enumeration{});
  const Link link = add_link(python, layout, active);
  try {
    if (can_be_tried) prove_link(context, python, active, before);
  } catch (const Error&) {
    if (!was_linked) remove_link(link, layout);
    throw;
  }
  json["linked"] = true;
  context.result()["changed"] = true;
  context.console().record_change(fmt::format("{} is linked.", python.root.string()));
  context.print(fmt::format(
      "Linked {}. {}", python.label(),
      can_be_tried ? "A kernel ran right through its loader."
                   : "It has no OpenCL loader yet; one that conda installs will follow the link."));
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (const auto folder = variable(name))
      context.console().warn(
          fmt::format("this shell sets {}={}, which its loader reads instead", name, *folder));
  }
}

int run_link(Context& context, const Arguments& arguments) {
  const std::vector<PythonEnvironment> environments = environments_named(arguments.operands);
  const Generation active = context.session().state().active();
  if (active.runtimes().empty()) {
    throw Error("no runtime is installed in {}, so there is nothing to link",
                context.layout().prefix.root().string())
        .hint("{} install pocl", context.tool_command());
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
