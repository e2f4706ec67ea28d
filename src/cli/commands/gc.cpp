#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

std::vector<PinnedPackages> all_pins(const Catalog& catalog) {
  std::vector<PinnedPackages> pins;
  for (const auto& entry : catalog.recipes()) {
    for (auto& pinned : entry.second.pins()) pins.push_back(std::move(pinned));
  }
  return pins;
}

int run_gc(Context& context, const Arguments& arguments) {
  constexpr int kDefaultKeep = 3;
  const auto keep = static_cast<std::size_t>(arguments.number("--keep", 0).value_or(kDefaultKeep));
  Session& session = context.session();
  const Prefix& prefix = session.site().prefix;
  const Cleanup cleanup = plan_collection(session.state(), list_entries(prefix), keep);
  const fs::path& cache = session.site().cache;
  // With no tool chain, neither the cache nor the recipes are any concern of this command's.
  const auto garbage = ChannelCache::exists_in(cache)
                           ? ChannelCache(cache).garbage(all_pins(context.catalog()))
                           : std::vector<fs::path>{};
  context.result().update({{"changed", false},
                           {"generations", Json::array()},
                           {"builds", Json::array()},
                           {"toolchain_files", Json::array()}});
  if (!cleanup.changes_anything() && garbage.empty()) {
    context.print("There is nothing to drop.");
    return 0;
  }
  std::vector<Action> actions = describe_cleanup(cleanup);
  if (!garbage.empty()) {
    actions.push_back(
        {"delete", "Delete the unpacked tool chains from the cache, and the downloads that no recipe pins"});
  }
  if (!context.approve(actions)) return 0;
  if (!garbage.empty()) ChannelCache(cache).remove(garbage, context.console());
  if (cleanup.changes_anything()) session.perform(cleanup);
  const Strings deleted = without(cleanup.entries, list_entries(prefix));
  context.result().update({{"changed", true},
                           {"generations", cleanup.generations},
                           {"builds", deleted},
                           {"toolchain_files", Strings(garbage.begin(), garbage.end())}});
  context.print(fmt::format("Dropped {} and {}{}.", counted(cleanup.generations.size(), "generation"),
                            counted(deleted.size(), "build"),
                            garbage.empty() ? "" : ", and cleared the tool chains"));
  return 0;
}

}  // namespace

CommandSpec gc_command() {
  return {
      .name = "gc",
      .summary = "Drop old generations, their builds, and unpacked tool chains",
      .options = {{"--keep", "N", "Keep this many of the newest (default: 3), and always the current one"}},
      .run = run_gc,
      .changes_machine = true};
}

}  // namespace clb
