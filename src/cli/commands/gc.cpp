#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "ops/gc/cache_garbage.hpp"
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

Json json_of_amount(const Garbage::Amount& amount) {
  return {{"count", amount.count}, {"bytes", amount.bytes}};
}

// Returns a phrase for each kind of garbage of which something was deleted.
Strings free_garbage(Context& context, const std::vector<Garbage>& garbage) {
  Strings freed;
  for (const auto& kind : garbage) {
    const Garbage::Amount amount = kind.remove();
    context.result()["freed"][kind.key] = json_of_amount(amount);
    if (amount.count == 0) continue;
    freed.push_back(kind.describe(amount));
    context.console().record_change(fmt::format("Deleted {}.", freed.back()));
  }
  return freed;
}

int run_gc(Context& context, const Arguments& arguments) {
  constexpr int kDefaultKeep = 3;
  const auto keep = static_cast<std::size_t>(arguments.number("--keep", 0).value_or(kDefaultKeep));
  Session& session = context.session();
  const Prefix& prefix = session.layout().prefix;
  const Cleanup cleanup = plan_collection(session.state(), list_entries(prefix), keep);
  const fs::path& cache = session.layout().cache;
  // If the cache has no conda packages, the recipes are not even read.
  const auto toolchains = ChannelCache::exists_in(cache)
                              ? ChannelCache(cache).garbage(all_pins(context.catalog()))
                              : std::vector<fs::path>{};
  State kept = session.state();
  kept.drop_generations(cleanup.generations);
  std::vector<Garbage> garbage = find_cache_garbage(session.layout(), kept);

  context.result().update({{"changed", false},
                           {"generations", Json::array()},
                           {"builds", Json::array()},
                           {"toolchain_files", Json::array()}});
  for (const auto& kind : garbage) context.result()["freed"][kind.key] = json_of_amount({});
  std::erase_if(garbage, [](const Garbage& kind) { return kind.paths.empty(); });
  if (!cleanup.changes_anything() && toolchains.empty() && garbage.empty()) {
    context.print("There is nothing to drop.");
    return 0;
  }
  std::vector<Action> actions = describe_cleanup(cleanup);
  if (!toolchains.empty()) {
    actions.push_back(
        {"delete", "Delete the unpacked tool chains from the cache, and the downloads that no recipe pins"});
  }
  for (const auto& kind : garbage) actions.push_back({"delete", "Delete " + kind.describe(kind.amount())});
  if (!context.approve(actions)) return 0;

  // These come first, since they make room on a full disk.
  const Strings freed = free_garbage(context, garbage);
  if (!toolchains.empty()) ChannelCache(cache).remove(toolchains, context.console());
  if (cleanup.changes_anything()) session.perform(cleanup);
  const Strings deleted = without(cleanup.entries, list_entries(prefix));
  context.result().update({{"changed", true},
                           {"generations", cleanup.generations},
                           {"builds", deleted},
                           {"toolchain_files", Strings(toolchains.begin(), toolchains.end())}});
  context.print(fmt::format("Dropped {} and {}{}.", counted(cleanup.generations.size(), "generation"),
                            counted(deleted.size(), "build"),
                            toolchains.empty() ? "" : ", and cleared the tool chains"));
  if (!freed.empty()) context.print(fmt::format("Freed {}.", listing(freed)));
  return 0;
}

}  // namespace

CommandSpec gc_command() {
  return {
      .name = "gc",
      .summary = "Drop old generations and their builds, and free the caches",
      .options = {{"--keep", "N", "Keep this many of the newest (default: 3), and always the current one"}},
      .run = run_gc,
      .changes_machine = true};
}

}  // namespace clb
