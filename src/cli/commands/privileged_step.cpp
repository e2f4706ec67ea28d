#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "ops/session/sudo.hpp"

namespace clb {
namespace {

int run_privileged_step(Context& context, const Arguments& arguments) {
  context.console().settings.defers_warnings = true;
  context.result()["fingerprint"] = perform_privileged(arguments.operands.front(), context.console());
  return 0;
}

}  // namespace

CommandSpec privileged_step_command() {
  return {.name = kPrivilegedCommand,
          .operand = {"STEP", "Internal; see docs/contributing/architecture.md", true},
          .run = run_privileged_step};
}

}  // namespace clb
