#include <fstream>

#include "base/error.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/kernel_tools.hpp"
#include "cli/target_option.hpp"
#include "ops/environment/variables.hpp"
#include "os/process.hpp"
#include "os/temp_folder.hpp"

namespace clb {
namespace {

// A finding in a child process may not show in the program's exit status, so the sanitizer's log decides.
int run_checked_program(Context& context, const Strings& argv, Environment environment) {
  constexpr int kFoundSomething = 66;
  const TempFolder scratch;
  std::string& log = environment[kSanitizerLogVariable];
  if (log.empty()) log = scratch.path() / "findings";
  // Findings are detected by the log's growth, so it must exist and be a regular file.
  if (!std::ofstream(log, std::ios::app) || !fs::is_regular_file(log))
    throw Error("the log {} cannot be written as a file", log);
  const auto size_before = fs::file_size(log);
  const int status = run_attached(argv, environment);
  std::error_code gone;
  if (status != 0 || fs::file_size(log, gone) == size_before) return status;
  context.console().note("The sanitizer had findings in a process that the program started.");
  return kFoundSomething;
}

int run_program(Context& context, const Arguments& arguments) {
  const InstallLayout& layout = context.layout();
  const EnvironmentOptions env_options = environment_options_from(context, arguments);
  EnvironmentChanges changes = kernel_tool_variables(context, arguments, env_options);
  changes.merge(
      environment_changes(layout, layout.prefix.read_state().active(), env_options, current_environment()));
  const Environment environment = with_changes(current_environment(), changes);
  if (!context.dry_run() && arguments.flag("--sanitize"))
    return run_checked_program(context, arguments.operands, environment);
  if (!context.dry_run()) replace_process(arguments.operands, environment);
  Strings command{"env"};
  for (const auto& [name, value] : changes) {
    if (value) {
      command.push_back(name + "=" + *value);
    } else {
      command.insert(command.begin() + 1, {"-u", name});
    }
  }
  command.insert(command.end(), arguments.operands.begin(), arguments.operands.end());
  context.result()["argv"] = command;
  context.print(shell_command(command));
  return 0;
}

}  // namespace

CommandSpec run_command() {
  return {.name = "run",
          .summary = "Run one command with our runtimes and SDK: run -- COMMAND...",
          .operand = {"COMMAND", "The program and its arguments, after --", true, true},
          .options = with_kernel_tool_options(environment_option_specs()),
          .run = run_program};
}

}  // namespace clb
