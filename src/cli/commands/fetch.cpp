#include "bundle/cache.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/target_option.hpp"
#include "os/lock.hpp"

namespace clb {
namespace {

int run_fetch(Context& context, const Arguments& arguments) {
  std::vector<std::pair<const Recipe*, const Release*>> wanted;
  for (const auto& operand : operands_for_target(context, arguments)) {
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
    auto sources = cached_sources(*recipe, *release, cache.sources());
    if (std::ranges::count(sources, "", &SourceArchive::sha256) > 0 && !context.dry_run()) {
      const Lock lock(cache.lock_file(), context.console());
      sources = fetch_sources(*recipe, *release, cache.sources(), context.fetch_policy(), context.console());
    }
    for (const auto& [part, file, sha256] : sources) {
      context.result()["sources"].push_back({{"name", recipe->name},
                                             {"version", release->version.text()},
                                             {"file", file.string()},
                                             {"sha256", sha256.empty() ? Json() : Json(sha256)},
                                             {"cached", !sha256.empty()}});
      context.print(fmt::format("{} {} {} {}", recipe->title, release->version.text(),
                                sha256.empty() ? "would be fetched into" : "is in", file.string()));
    }
  }
  return 0;
}

}  // namespace

CommandSpec fetch_command() {
  return {.name = "fetch",
          .summary = "Put a release's source in the cache, for --offline",
          .operand = {"NAME", "Such as pocl, pocl@6.0 or sdk", true, true},
          .options = {target_option()},
          .run = run_fetch,
          .changes_machine = true};
}

}  // namespace clb
