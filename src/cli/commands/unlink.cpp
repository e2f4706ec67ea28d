#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/environments.hpp"
#include "ops/links/links.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// A linked environment may have been deleted since, and is then known only by its folder.
std::vector<fs::path> folders_named(const Strings& operands, const std::vector<Link>& links) {
  std::vector<fs::path> folders;
  Strings others;
  for (const auto& operand : operands) {
    const fs::path folder = real_path(fs::absolute(operand));
    const bool is_known = std::ranges::count(links, folder, &Link::environment) > 0;
    is_known ? folders.push_back(folder) : others.push_back(operand);
  }
  if (operands.empty() || !others.empty()) {
    for (const auto& python : environments_named(others)) folders.push_back(python.root);
  }
  return folders;
}

int run_unlink(Context& context, const Arguments& arguments) {
  const InstallLayout& layout = context.session().layout();
  std::vector<Link> links = links_of(layout);
  const std::vector<fs::path> folders = folders_named(arguments.operands, links);
  std::erase_if(links, [&](const Link& link) { return !has(folders, link.environment); });
  context.result().update({{"changed", false}, {"unlinked", Json::array()}});
  if (links.empty()) {
    context.print(fmt::format("{} {} not linked. Nothing to do.",
                              listing(Strings(folders.begin(), folders.end())),
                              folders.size() == 1 ? "is" : "are"));
    return 0;
  }
  std::vector<Action> actions;
  for (const auto& link : links) {
    if (write_errno(link.record.parent_path()) != 0)
      throw Error("{} was linked by the install's owner", link.environment.string())
          .hint("run this with sudo");
    actions.push_back({"unlink", "Take our files out of " + link.environment.string()});
  }
  if (!context.approve(actions)) return 0;
  for (const auto& link : links) {
    remove_link(link, layout);
    context.console().record_change(link.environment.string() + " is unlinked.");
    context.result()["changed"] = true;
    context.result()["unlinked"].push_back(link.environment.string());
    context.print(fmt::format("Unlinked {}.", link.environment.string()));
  }
  return 0;
}

}  // namespace

CommandSpec unlink_command() {
  return {
      .name = "unlink",
      .summary = "Take back what `link` put in an environment",
      .operand = {"ENV", "Its folder, or a conda environment's name (default: the active one)", false, true},
      .run = run_unlink,
      .changes_machine = true};
}

}  // namespace clb
