#include "bundle/cache.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "os/lock.hpp"

namespace clb {
namespace {

int run_fetch(Context& context, const Arguments& arguments) {
  std::vector<std::pair<const Recipe*, const Release*>> wanted;
  for (const auto& operand : arguments.operands) {
    const TypedName typed = TypedName::parse(operand);
    const Recipe& recipe = context.catalog().find(typed.name);
    const auto releases = candidate_releases(recipe, typed);
    if (releases.empty())
      throw Error("{} comes only from the distribution, so it has no source to fetch", recipe.title);
    wanted.emplace_back(&recipe, releases.front());
  }
  context.result()["sources"] = Json::array();
  for (const auto& [recipe, release] : wanted) {
    const Cache cache(context.site().cache, recipe->name);
    auto source = cached_source(*recipe, *release, cache.sources());
    if (!source && !context.dry_run()) {
      const Lock lock(cache.lock_file(), context.console());
      source = fetch_source(*recipe, *release, cache.sources(), context.fetch_policy(), context.console());
    }
    const fs::path file = cache.sources() / source_file_name(*recipe, *release);
    context.result()["sources"].push_back({{"name", recipe->name},
                                           {"version", release->version.text()},
                                           {"file", file.string()},
                                           {"sha256", source ? Json(source->sha256) : Json()},
                                           {"cached", source.has_value()}});
    context.print(fmt::format("{} {} {} {}", recipe->title, release->version.text(),
                              source ? "is in" : "would be fetched into", file.string()));
  }
  return 0;
}

}  // namespace

CommandSpec fetch_command() {
  return {.name = "fetch",
          .summary = "Put a release's source in the cache, for --offline",
          .operand = {"NAME", "Such as pocl or pocl@6.0", true, true},
          .run = run_fetch,
          .changes_machine = true};
}

}  // namespace clb
