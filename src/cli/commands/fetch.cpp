#include "bundle/cache.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/target_option.hpp"
#include "cli/toolchain_option.hpp"
#include "ops/install/folder_checks.hpp"
#include "os/lock.hpp"
#include "plan/dependencies.hpp"
#include "plan/origin.hpp"
#include "plan/toolchain_choice.hpp"

namespace clb {
namespace {

void fetch_release(Context& context, const Recipe& recipe, const Release& release, const HostFacts& facts) {
  const Cache cache(context.layout().cache, recipe.name);
  // All extra sources are fetched, since the options of the later install are not known.
  const SourceRequest request{recipe, release, release.extra_names()};
  auto sources = cached_sources(request, cache.sources());
  if (std::ranges::count(sources, "", &SourceArchive::sha256) > 0 && !context.dry_run()) {
    const Lock lock(cache.lock_file(), context.console());
    try {
      sources = fetch_sources(request, cache.sources(), context.fetch_policy(), context.console());
    } catch (Error& error) {
      if (error.kind != ErrorKind::interrupted)
        append_new(error.hints, channel_hints(recipe, {recipe.name, release.version}, facts));
      throw;
    }
  }
  for (const auto& [part, file, sha256, is_extra] : sources) {
    context.result()["sources"].push_back({{"name", recipe.name},
                                           {"version", release.version.text()},
                                           {"file", file.string()},
                                           {"sha256", sha256.empty() ? Json() : Json(sha256)},
                                           {"cached", !sha256.empty()}});
    context.print(fmt::format("{} {} {} {}", recipe.title, release.version.text(),
                              sha256.empty() ? "would be fetched into" : "is in", file.string()));
  }
}

void fetch_toolchain(Context& context, const BuildSpec& spec) {
  const ChannelCache cache(context.layout().cache);
  const ChannelCost cost = cache.cost_of(*spec.pinned);
  context.console().note(fmt::format("{} is to be built with {}", spec.label(), describe_toolchain(spec)));
  // The conda client also unpacks what it downloads, which takes space too.
  refuse_unsuitable_cache(context.layout(),
                          cost.packages == 0 ? 0 : cost.download_bytes + cost.unpacked_bytes, true);
  if (!context.dry_run()) {
    const Lock lock(cache.lock_file(), context.console());
    cache.fetch(*spec.pinned, context.fetch_policy(), context.console());
  }
  const bool cached = cost.download_bytes == 0 || !context.dry_run();
  context.result()["toolchains"].push_back(
      {{"name", spec.pinned->name}, {"download_bytes", cost.download_bytes}, {"cached", cached}});
  context.print(cached ? fmt::format("The tool chain {} is in the cache", spec.pinned->name)
                       : "To do: " + describe_download(*spec.pinned, cost));
}

void fetch_packages(Context& context, const ChannelSpec& spec) {
  const ChannelCache cache(context.layout().cache);
  const ChannelCost cost = cache.download_cost(*spec.pinned);
  refuse_unsuitable_cache(context.layout(),
                          cost.packages == 0 ? 0 : cost.download_bytes + cost.unpacked_bytes, false);
  if (!context.dry_run()) {
    const Lock lock(cache.lock_file(), context.console());
    cache.download(*spec.pinned, context.fetch_policy(), spec.fetch_command(), context.console());
  }
  const bool cached = cost.packages == 0 || !context.dry_run();
  context.result()["packages"].push_back({{"name", spec.recipe->name},
                                          {"version", spec.release->version.text()},
                                          {"download_bytes", cost.download_bytes},
                                          {"cached", cached}});
  context.print(cached ? fmt::format("The packages of {} are in the cache", spec.label())
                       : fmt::format("The packages of {} would be fetched ({})", spec.label(),
                                     human_size(cost.download_bytes)));
}

int run_fetch(Context& context, const Arguments& arguments) {
  std::vector<std::pair<const Recipe*, const Release*>> wanted;
  std::vector<ChannelSpec> built;
  const auto want = [&](const TypedName& typed, const OriginChoice& from) {
    const Recipe& recipe = context.catalog().find(typed.name);
    const Download needed =
        Origin::for_recipe(recipe, typed, from).download(recipe, typed, detect_cpu().architecture.name);
    if (needed.packages) built.push_back(*needed.packages);
    if (needed.source != nullptr) append_new(wanted, std::vector{std::pair{&recipe, needed.source}});
  };
  const InstallOptions options{.from = OriginChoice::parse(arguments.text("--from")),
                               .toolchain = arguments.choice<ToolchainMode>("--toolchain")};
  const HostFacts facts = context.facts();
  std::vector<TypedName> names;
  for (const auto& operand : operands_for_target(context, arguments))
    names.push_back(TypedName::parse(operand));
  for (const auto& typed : names) {
    const bool has_siblings = std::ranges::count(names, typed.name, &TypedName::name) > 1;
    const Recipe& recipe = context.catalog().find(typed.name);
    // With --from any, it takes what `install` would take on a machine that has nothing installed.
    want(typed, options.from.any ? decide_origin(recipe, typed, has_siblings, {}, options, facts).from
                                 : options.from);
  }
  context.result().update(
      {{"sources", Json::array()}, {"toolchains", Json::array()}, {"packages", Json::array()}});

  std::map<std::string, BuildSpec> pinned;
  // The loop uses an index, since a recipe may append the one that its loader comes from.
  for (std::size_t next = 0; next < wanted.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const auto [recipe, release] = wanted[next];
    if (offered_toolchains(*recipe, *release, options, facts).pinned == nullptr) continue;
    const auto spec = choose_toolchain(*recipe, *release, options, facts);
    if (spec->pinned != nullptr) pinned.try_emplace(spec->pinned->digest(), *spec);
    if (spec->pinned != nullptr && needs_pinned_loader(*spec, false, false, facts))
      want({.name = recipe->loader_from}, {});
  }
  for (const auto& [recipe, release] : wanted) fetch_release(context, *recipe, *release, facts);
  for (const auto& entry : pinned) fetch_toolchain(context, entry.second);
  for (const auto& spec : built) fetch_packages(context, spec);
  return 0;
}

}  // namespace

CommandSpec fetch_command() {
  return {.name = "fetch",
          .summary = "Put what an install would download in the cache, for --offline",
          .operand = {"NAME", "Such as pocl, pocl@7.1 or sdk", true, true},
          .options = {from_option(false), toolchain_option(), target_option()},
          .run = run_fetch,
          .changes_machine = true};
}

}  // namespace clb
