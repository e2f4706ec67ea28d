#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/fish_quote.hpp"
#include "cli/kernel_tools.hpp"
#include "cli/target_option.hpp"
#include "ops/environment/variables.hpp"

namespace clb {
namespace {

enum class Shell { sh, fish, github };
Strings enum_spellings(Shell /*tag*/) {
  return {"sh", "fish", "github"};
}

std::string assignment_for(Shell shell, const std::string& name, const std::optional<std::string>& value) {
  if (shell == Shell::fish)
    return value ? fmt::format("set -gx {} {};", name, fish_quote(*value)) : fmt::format("set -e {};", name);
  if (shell != Shell::github)
    return value ? fmt::format("export {}={};", name, shell_quote(*value)) : fmt::format("unset {};", name);
  if (contains(value.value_or(""), "\n"))
    throw Error("{} holds a line break, which GITHUB_ENV would read as more variables", name);
  // GitHub cannot unset a variable.
  return fmt::format("{}={}", name, value.value_or(""));
}

int run_env(Context& context, const Arguments& arguments) {
  const InstallLayout& layout = context.layout();
  const EnvironmentOptions env_options = environment_options_from(context, arguments);
  EnvironmentChanges changes = kernel_tool_variables(context, arguments, env_options);
  changes.merge(
      environment_changes(layout, layout.prefix.read_state().active(), env_options, current_environment()));
  if (changes.empty())
    context.console().note(fmt::format("No runtime or SDK of ours is installed in {}, so nothing is set.",
                                       layout.prefix.root().string()));
  const auto shell = arguments.choice<Shell>("--shell");
  context.result()["variables"] = Json::object();
  for (const auto& [name, value] : changes) {
    context.result()["variables"][name] = value ? Json(*value) : Json();
    if (value || shell != Shell::github || variable(name)) context.print(assignment_for(shell, name, value));
  }
  return 0;
}

}  // namespace

CommandSpec env_command() {
  std::vector<OptionSpec> options = with_kernel_tool_options(environment_option_specs());
  options.push_back(
      {"--shell", "KIND", "Write for this shell, or for $GITHUB_ENV (default: sh)", choices_of<Shell>()});
  return {.name = "env",
          .summary = "Print the variables that point a shell at our runtimes and SDK",
          .options = options,
          .run = run_env};
}

}  // namespace clb
