#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/target_option.hpp"
#include "ops/exposure.hpp"
#include "os/process.hpp"

namespace clb {
namespace {

int run_program(Context& context, const Arguments& arguments) {
  const Site& site = context.site();
  const auto changes = exposure_of(site, site.prefix.read_state().active(), exposure_from(context, arguments),
                                   current_environment());
  if (!context.dry_run()) replace_process(arguments.operands, with_changes(current_environment(), changes));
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
          .options = exposure_options(),
          .run = run_program};
}

}  // namespace clb
