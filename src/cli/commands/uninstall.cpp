#include "bundle/cache.hpp"
#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/target_option.hpp"
#include "ops/environment/merged_vendors.hpp"
#include "os/files.hpp"
#include "plan/dependencies.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// Returns a recipe's name for each operand, or NAME@VERSION if other versions of it stay installed.
Strings names_to_uninstall(Context& context, const Arguments& arguments, const State& state,
                           Generation& contents) {
  Strings names;
  for (const auto& operand : operands_for_target(context, arguments)) {
    const TypedName typed = TypedName::parse(operand);
    const bool was_installed = std::ranges::any_of(state.generations, [&](const Generation& generation) {
      return generation.find(typed.name) != nullptr;
    });
    if (!was_installed) context.catalog().find(typed.name);
    std::vector<Component> leaving = contents.of_recipe(typed.name);
    std::erase_if(leaving, [&](const Component& component) { return !typed.allows(component); });
    if (const Component* active = contents.find(typed.name); active != nullptr && leaving.empty()) {
      throw Error("{} is what is installed, not {}", active->label(), operand)
          .hint("`clbootstrap uninstall {}` removes that; `clbootstrap gc` deletes old builds", typed.name);
    }
    // The main component is removed last, so that its place does not pass to one that is also being removed.
    for (auto component = leaving.rbegin(); component != leaving.rend(); ++component)
      contents.remove_component(component->name);
    append_new(names, Strings{contents.find(typed.name) == nullptr ? typed.name : typed.text()});
  }
  return names;
}

// Recipes share conda-forge's packages, so a package stays if another recipe that is in use pins it.
std::vector<fs::path> channel_garbage(Context& context, const Strings& names, const Generation& contents) {
  const fs::path& folder = context.layout().cache;
  if (!ChannelCache::exists_in(folder)) return {};
  Strings in_use = without(Cache::names_in(folder), names);
  for (const auto& component : contents.builds()) in_use.push_back(component.recipe());
  std::vector<PinnedPackages> wanted;
  for (const auto& [name, recipe] : context.catalog().recipes()) {
    for (auto& pinned : has(in_use, name) ? recipe.pins() : std::vector<PinnedPackages>{})
      wanted.push_back(std::move(pinned));
  }
  const ChannelCache cache(folder);
  return wanted.empty() ? cache.garbage({}) : cache.unwanted_downloads(wanted);
}

// Returns the packages of just uninstalled runtimes whose .icd is still there.
Strings still_registered(Context& context, const Generation& before, const Generation& after) {
  Strings packages;
  for (const auto& runtime : before.runtimes()) {
    if (after.find(runtime.name) != nullptr || runtime.is_in_store() || !path_exists(runtime.package_icd))
      continue;
    packages.push_back(runtime.package);
    if (has(runtime.requested_packages, runtime.package)) continue;
    context.console().warn(fmt::format("{} stays, since clbootstrap did not install it", runtime.package));
  }
  return packages;
}

int run_uninstall(Context& context, const Arguments& arguments) {
  Session& session = context.session();
  const InstallLayout& layout = session.layout();
  const State state = session.state();
  Generation contents = state.active();
  const Strings names = names_to_uninstall(context, arguments, state, contents);
  refuse_broken_dependants(state.active(), contents, session.facts());
  const Switch transition = switch_to_contents(state, contents, "uninstall " + join(names, " "));
  std::vector<Action> actions = describe_switch(state.active(), transition, layout);

  Cleanup cleanup;
  std::vector<Cache> caches;
  std::vector<fs::path> toolchain_files;
  if (arguments.flag("--purge")) {
    const Strings entries = list_entries(layout.prefix);
    if (layout.prefix.has_state() || !entries.empty())
      cleanup = plan_purge(state, transition, names, entries, session.facts());
    for (const auto& action : describe_cleanup(cleanup)) actions.push_back(action);
    for (const auto& name : names) {
      if (const Cache cache(layout.cache, name); cache.exists()) {
        caches.push_back(cache);
        actions.push_back(
            {"delete", fmt::format("Delete what {} holds for {}", layout.cache.string(), name)});
      }
    }
    toolchain_files = channel_garbage(context, names, contents);
    if (!toolchain_files.empty())
      actions.push_back(
          {"delete", "Delete conda-forge's packages and the pinned tool chains from the cache"});
  }
  context.result().update({{"changed", false}, {"generation", state.current}});
  if (actions.empty()) {
    context.print(fmt::format("{} {} not installed in {}. Nothing to do.", listing(names),
                              names.size() == 1 ? "is" : "are", layout.prefix.root().string()));
    return 0;
  }
  if (!context.approve(actions)) return 0;

  const auto purge_cache = [&] {
    for (const auto& cache : std::exchange(caches, {})) cache.purge(context.console());
    if (!toolchain_files.empty())
      ChannelCache(layout.cache).remove(std::exchange(toolchain_files, {}), context.console());
  };
  if ((!caches.empty() || !toolchain_files.empty()) && !has_free_space(layout.cache)) {
    purge_cache();
    context.console().record_change("The cache was cleared first, to make room.");
  }
  if (transition.changes_anything()) session.perform(transition);
  if (cleanup.changes_anything()) session.perform(cleanup);
  purge_cache();
  if (contents.runtimes().empty()) remove_merged_vendors(layout);
  context.result().update({{"changed", true}, {"generation", session.state().current}});
  if (const Strings staying = still_registered(context, state.active(), contents); !staying.empty()) {
    context.result()["still_registered"] = staying;
    context.print(fmt::format("clbootstrap no longer manages {}, but programs still find {}.", listing(names),
                              listing(staying)));
    return 0;
  }
  context.print(arguments.flag("--purge")
                    ? fmt::format("Uninstalled and purged {}.", listing(names))
                    : fmt::format("Uninstalled {}. `rollback` undoes this; `uninstall --purge` also removes "
                                  "builds, cache and added packages.",
                                  listing(names)));
  return 0;
}

}  // namespace

CommandSpec uninstall_command() {
  return {.name = "uninstall",
          .summary = "Remove a runtime or the SDK, and put back what it displaced",
          .operand = {"NAME", "Such as pocl or sdk; pocl@7.1 for one of several versions", true, true},
          .options = {{"--purge", "",
                       "Also delete its builds, its cache, and added packages that nothing else needs"},
                      target_option()},
          .run = run_uninstall,
          .changes_machine = true};
}

}  // namespace clb
