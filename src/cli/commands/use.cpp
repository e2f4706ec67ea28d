#include "cli/commands/commands.hpp"
#include "cli/run_plan.hpp"
#include "cli/stored_build.hpp"
#include "plan/install_planner.hpp"

namespace clb {
namespace {

int run_use(Context& context, const Arguments& arguments) {
  Session& session = context.session();
  const HostFacts facts = session.facts();
  const State state = session.state();
  InstallPlanner planner(session.layout(), state, facts,
                         {.conflict = arguments.choice<ConflictMode>("--conflict")});
  planner.add_existing({choose_stored_build(arguments.operands.front(), session.layout().prefix, "use")});
  InstallPlan plan = planner.finish("use " + arguments.operands.front());
  run_install_plan(context, plan, facts);
  return 0;
}

}  // namespace

CommandSpec use_command() {
  return {.name = "use",
          .summary = "Switch to a build that is already in the store",
          .operand = {"BUILD", "NAME@VERSION, or an id from `status`", true},
          .options = {conflict_option()},
          .run = run_use,
          .changes_machine = true};
}

}  // namespace clb
