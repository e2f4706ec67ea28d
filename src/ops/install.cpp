#include "ops/install.hpp"

#include "os/lock.hpp"

namespace clb {
namespace {

// One that arrives with the same switch is not yet in the store.
std::vector<fs::path> kits_to_build_with(const Strings& names, const Switch& move, const Prefix& prefix) {
  std::vector<fs::path> kits;
  for (const auto& name : names) {
    const auto kit = move.target.find_build(name);
    if (!kit || kit->is_runtime()) continue;
    const auto arriving = std::ranges::find(move.bundles, kit->entry, &IncomingBundle::entry);
    kits.push_back(arriving == move.bundles.end() ? prefix.store() / kit->entry : fs::path(arriving->file));
  }
  return kits;
}

}  // namespace

void carry_out_install(InstallPlan& plan, const HostFacts& facts, const BuildPolicy& policy,
                       Session& session) {
  session.require_privilege();
  const State state = session.state();
  // A source that cannot be had should not cost the machine its build packages.
  for (const auto* planned : plan.builds()) {
    const Cache cache(session.site().cache, planned->name);
    const Lock lock(cache.lock_file(), session.reporter());
    fetch_sources(*planned->spec->recipe, *planned->spec->release, cache.sources(), policy.fetch,
                  session.reporter());
  }
  for (const auto& entry : plan.toolchains) {
    const ToolchainCache cache(session.site().cache);
    const Lock lock(cache.lock_file(), session.reporter());
    cache.fetch(*entry.second.pinned, policy.fetch, session.reporter());
  }
  if (!plan.packages.empty()) session.perform(AddPackages{plan.packages});

  for (const auto* planned : plan.builds()) {
    const Cache cache(session.site().cache, planned->name);
    const auto kits = kits_to_build_with(planned->depends, plan.move, session.site().prefix);
    try {
      plan.take_bundle(build_bundle(*planned->spec, facts, cache, policy, kits, session.reporter()), state);
    } catch (Error& error) {
      if (plan.unmet_packages.empty() || error.kind == ErrorKind::interrupted) throw;
      throw std::move(error).hint("these packages are missing: {}",
                                  facts.packages->install_command(plan.unmet_packages));
    }
  }
  if (plan.move.changes_anything()) session.perform(plan.move);
  if (!plan.run_packages.empty()) session.perform(ShieldPackages{plan.run_packages});
}

}  // namespace clb
