#include "ops/install/install.hpp"

#include <deque>

#include "build/channel_bundle.hpp"
#include "os/lock.hpp"
#include "os/temp_folder.hpp"

namespace clb {
namespace {

// A kit that is installed by the same switch is not in the store yet, so its bundle is used.
std::vector<fs::path> kits_to_build_with(const Strings& names, const Switch& transition,
                                         const Prefix& prefix) {
  std::vector<fs::path> kits;
  for (const auto& name : names) {
    const auto kit = transition.target.find_build(name);
    if (!kit || kit->is_runtime()) continue;
    const auto arriving = std::ranges::find(transition.bundles, kit->entry, &IncomingBundle::entry);
    kits.push_back(arriving == transition.bundles.end() ? prefix.store() / kit->entry
                                                        : fs::path(arriving->file));
  }
  return kits;
}

void download(const ChannelSpec& spec, const ChannelCache& cache, const BuildPolicy& policy,
              const Session& session) {
  cache.download(*spec.pinned, policy.fetch, spec.fetch_command(), session.reporter());
}

// Bundles of conda packages are temporary folders in the cache, which must live until the store has copied
// them.
void switch_with_channel_bundles(InstallPlan& plan, const State& state, const BuildPolicy& policy,
                                 Session& session) {
  std::optional<Lock> lock;
  std::deque<TempFolder> folders;
  for (const auto& planned : plan.components) {
    if (!planned.needs_packages()) continue;
    const ChannelCache cache(session.layout().cache);
    if (!lock) {
      lock.emplace(cache.lock_file(), session.reporter());
      cache.remove_work_folders();
    }
    // The hashes are checked again under this lock, so that the files cannot change before they are opened.
    download(*planned.channel, cache, policy, session);
    session.reporter().step("Unpacking " + planned.channel->label());
    const TempFolder& folder =
        folders.emplace_back(cache.lock_file().parent_path(), ChannelCache::kWorkFolderPrefix);
    plan.take_bundle(planned.name, make_channel_bundle(*planned.channel, cache, folder.path()), state);
  }
  if (plan.transition.changes_anything()) session.perform(plan.transition);
}

}  // namespace

void execute_install(InstallPlan& plan, const HostFacts& facts, const BuildPolicy& policy, Session& session) {
  session.require_privilege();
  const State state = session.state();
  for (const auto& bundle : plan.transition.bundles) note_use_of_bundle(bundle.file);
  // Sources are fetched first, so that no build package is installed for a source that cannot be had.
  for (const auto* planned : plan.builds()) {
    const Cache cache(session.layout().cache, planned->spec->recipe->name);
    const Lock lock(cache.lock_file(), session.reporter());
    try {
      fetch_sources({*planned->spec->recipe, *planned->spec->release, planned->spec->settings.extra_sources},
                    cache.sources(), policy.fetch, session.reporter());
    } catch (Error& error) {
      if (error.kind != ErrorKind::interrupted) append_new(error.hints, planned->fallback_hints);
      throw;
    }
  }
  for (const auto& planned : plan.components) {
    if (!planned.needs_packages()) continue;
    const ChannelCache cache(session.layout().cache);
    const Lock lock(cache.lock_file(), session.reporter());
    if (planned.download.packages > 0) download(*planned.channel, cache, policy, session);
  }
  for (const auto& entry : plan.toolchains) {
    const ChannelCache cache(session.layout().cache);
    const Lock lock(cache.lock_file(), session.reporter());
    cache.fetch(*entry.second.pinned, policy.fetch, session.reporter());
  }
  if (!plan.packages.empty()) session.perform(AddPackages{plan.packages});

  for (const auto* planned : plan.builds()) {
    const Cache cache(session.layout().cache, planned->spec->recipe->name);
    const auto kits = kits_to_build_with(planned->depends, plan.transition, session.layout().prefix);
    try {
      plan.take_bundle(planned->name,
                       build_bundle(*planned->spec, facts, cache, policy, kits, session.reporter()), state);
    } catch (Error& error) {
      if (error.kind == ErrorKind::interrupted) throw;
      append_new(error.hints, planned->fallback_hints);
      if (plan.unmet_packages.empty()) throw;
      throw std::move(error).hint("these packages are missing: {}",
                                  facts.packages->install_command(plan.unmet_packages));
    }
    if (const std::size_t evicted = limit_cached_bundles(cache.root(), policy.cache_limit); evicted > 0) {
      session.reporter().note(fmt::format("Deleted {} from the cache, to keep it within {}",
                                          counted(evicted, "old bundle"), human_size(policy.cache_limit)));
    }
  }
  switch_with_channel_bundles(plan, state, policy, session);
  if (!plan.run_packages.empty()) session.perform(MarkPackagesManual{plan.run_packages});
}

}  // namespace clb
