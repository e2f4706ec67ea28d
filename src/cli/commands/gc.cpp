#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

int run_gc(Context& context, const Arguments& arguments) {
  constexpr int kDefaultKeep = 3;
  const auto keep = static_cast<std::size_t>(arguments.number("--keep", 0).value_or(kDefaultKeep));
  Session& session = context.session();
  const Prefix& prefix = session.site().prefix;
  const Cleanup cleanup = plan_collection(session.state(), list_entries(prefix), keep);
  context.result().update({{"changed", false}, {"generations", Json::array()}, {"builds", Json::array()}});
  if (!cleanup.changes_anything()) {
    context.print("There is nothing to drop.");
    return 0;
  }
  if (!context.approve(describe_cleanup(cleanup))) return 0;
  session.perform(cleanup);
  const Strings deleted = without(cleanup.entries, list_entries(prefix));
  context.result().update({{"changed", true}, {"generations", cleanup.generations}, {"builds", deleted}});
  context.print(fmt::format("Dropped {} and {}.", counted(cleanup.generations.size(), "generation"),
                            counted(deleted.size(), "build")));
  return 0;
}

}  // namespace

CommandSpec gc_command() {
  return {
      .name = "gc",
      .summary = "Drop old generations and their builds",
      .options = {{"--keep", "N", "Keep this many of the newest (default: 3), and always the current one"}},
      .run = run_gc,
      .changes_machine = true};
}

}  // namespace clb
