#include "cli/commands/commands.hpp"
#include "cli/context.hpp"

namespace clb {
namespace {

int run_rollback(Context& context, const Arguments& arguments) {
  const auto number = arguments.number("--to", 0);
  Session& session = context.session();
  const State state = session.state();
  const Switch transition = plan_rollback(state, number);
  context.result().update({{"changed", false}, {"generation", state.current}});
  if (!transition.changes_anything()) {
    context.print(fmt::format("Generation {} is already current. Nothing to do.", state.current));
    return 0;
  }
  std::vector<Action> actions = describe_switch(state.active(), transition, session.layout());
  actions.push_back({"switch", fmt::format("Make generation {} ({}) current", transition.target.number,
                                           transition.target.reason)});
  if (!context.approve(actions)) return 0;
  session.perform(transition);
  context.result().update({{"changed", true}, {"generation", transition.target.number}});
  context.print(
      fmt::format("Generation {} ({}) is current.", transition.target.number, transition.target.reason));
  return 0;
}

}  // namespace

CommandSpec rollback_command() {
  return {.name = "rollback",
          .summary = "Go back to the generation before this one",
          .options = {{"--to", "N", "Go to this generation; 0 is the original set-up"}},
          .run = run_rollback,
          .changes_machine = true};
}

}  // namespace clb
