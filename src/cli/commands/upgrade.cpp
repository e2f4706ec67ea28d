#include "cli/commands/commands.hpp"
#include "cli/run_plan.hpp"
#include "plan/install_planner.hpp"
#include "plan/origin.hpp"

namespace clb {
namespace {

std::vector<Component> components_named(const Strings& operands, const Generation& active) {
  if (operands.empty()) return active.components;
  std::vector<Component> components;
  for (const auto& operand : operands) {
    const TypedName typed = TypedName::parse(operand);
    std::vector<Component> versions = active.of_recipe(typed.name);
    std::erase_if(versions, [&](const Component& component) { return !typed.allows(component); });
    if (versions.empty())
      throw Error("{} is not installed", operand).hint("clbootstrap install {}", shell_quote(operand));
    append_new(components, versions);
  }
  return components;
}

int run_upgrade(Context& context, const Arguments& arguments) {
  Session& session = context.session();
  const HostFacts facts = session.facts();
  const State state = session.state();
  context.result().update({{"changed", false}, {"generation", state.current}, {"outdated", Json::array()}});
  std::vector<Upgrade> upgrades;
  for (const auto& component : components_named(arguments.operands, state.active())) {
    if (!component.is_in_store())
      context.console().note(fmt::format("{} comes from the package {}, which the package manager upgrades",
                                         component.label(), component.package));
    const auto upgrade = upgrade_of(component, context.catalog(), session.layout(), facts);
    if (!upgrade && is_earlier_patched_build(component, context.catalog(), session.layout())) {
      context.console().note(
          fmt::format("{} stays, since its version or LLVM was asked for, and our patches are now for "
                      "another release. To move on: {} install {}",
                      component.label(), context.tool_command(), component.recipe()));
    }
    if (!upgrade) continue;
    upgrades.push_back(*upgrade);
    context.result()["outdated"].push_back(
        {{"name", component.recipe()}, {"version", component.version}, {"reason", upgrade->reason}});
    context.print(fmt::format("{} is out of date: {}.", component.label(), upgrade->reason));
    if (component.asked.empty() && Origin::of(component).traits.builds_from_source)
      context.console().warn(
          fmt::format("there is no record of any -D switch that {} was built with, so none is passed on",
                      component.label()));
  }
  if (upgrades.empty()) {
    context.print("Everything is up to date. Nothing to do.");
    return 0;
  }
  InstallPlanner planner(session.layout(), state, facts, {});
  planner.add_upgrades(context.catalog(), upgrades);
  InstallPlan plan = planner.finish(trim("upgrade " + join(arguments.operands, " ")));
  run_install_plan(context, plan, facts, build_policy(context, arguments));
  return 0;
}

}  // namespace

CommandSpec upgrade_command() {
  return {.name = "upgrade",
          .summary = "Bring what is installed to this tool's recipes, with the same options",
          .operand = {"NAME", "Such as pocl (default: all)", false, true},
          .options = {jobs_option(), license_option()},
          .run = run_upgrade,
          .changes_machine = true};
}

}  // namespace clb
