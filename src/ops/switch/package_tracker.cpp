#include "ops/switch/package_tracker.hpp"

#include "base/error.hpp"
#include "ops/locate/locate.hpp"
#include "os/interrupt.hpp"
#include "plan/image_host.hpp"
#include "store/entries.hpp"

namespace clb {

PackageManager& PackageTracker::manager() const {
  if (manager_ == nullptr) throw Error("this needs the package manager, which was not found");
  return *manager_;
}

void PackageTracker::add(const AddPackages& step) {
  const Strings missing = manager().inventory().missing(step.missing);
  if (missing.empty()) return;
  const Strings expected = manager().prepare_install(missing);
  save_state(layout_, state_);
  layout_.prefix.write_journal({.from = state_.current, .packages = expected});
  try {
    manager().install(missing);
  } catch (const Error&) {
    // All are recorded, since a failed transaction leaves some unpacked, to be configured later.
    record(expected);
    throw;
  }
  record(expected);
}

void PackageTracker::mark_manual(const MarkPackagesManual& step) {
  const DeferInterrupts until_marked;
  const Strings exposed = manager().automatic(manager().inventory().providers_of(step.needs));
  if (exposed.empty()) return;
  append_new(state_.shielded_packages, without(exposed, state_.added_packages));
  save_state(layout_, state_);
  manager().set_automatic(exposed, false);
  reporter_.note("Marked as wanted, to be spared by an autoremove: " + join(exposed, " "));
}

void PackageTracker::record(const Strings& expected) {
  const DeferInterrupts until_recorded;
  append_new(state_.added_packages, expected);
  save_state(layout_, state_);
  layout_.prefix.remove_journal();
  if (const Strings added = manager().inventory().present(expected); !added.empty()) {
    reporter_.record_change(fmt::format(
        "{} added, recorded for `uninstall --purge` to remove: {}.",
        counted(added.size(), "package") + (added.size() == 1 ? " was" : " were"), listing(added, 12)));
  }
}

// A runtime package's new dependencies depend on the machine as it is now, not as it was when the generation
// was planned or last active. A package that the user has installed since is theirs.
void PackageTracker::prepare_switch(const Generation& from, Generation& target) {
  const Strings wanted = package_moves(from, target).install;
  if (wanted.empty()) return;
  const Strings missing = manager().inventory().missing(wanted);
  if (!missing.empty() && detect_distribution().image_based) throw cannot_install_into_image(missing);
  const Strings expected = missing.empty() ? Strings{} : manager().prepare_install(missing);
  for (auto& component : target.components) {
    if (without(component.requested_packages, from.all(&Component::requested_packages)).empty()) continue;
    std::erase_if(component.requested_packages, [&](const auto& name) { return !has(missing, name); });
    component.added_packages = component.requested_packages.empty() ? Strings{}
                               : component.requested_packages == missing
                                   ? expected
                                   : manager().simulate_install(component.requested_packages).added;
  }
}

// This runs before the commit, since it may need the network. Undoing a switch then only has to remove
// packages.
void PackageTracker::install_for_switch(const Generation& from, const Generation& target) {
  const Strings wanted = package_moves(from, target).install;
  if (wanted.empty()) return;
  const Strings missing = manager().inventory().missing(wanted);
  if (missing.empty()) return;
  manager().install(missing);
  Strings automatic;
  for (const auto& removed : from.removed_packages()) {
    if (!has(missing, removed.name)) continue;
    reporter_.record_change(fmt::format("The package {} is installed again.", removed.name));
    if (removed.automatic) automatic.push_back(removed.name);
  }
  manager().set_automatic(automatic, true);
}

void PackageTracker::purge_after_switch(const Generation& from, const Generation& to) {
  const Strings leaving = package_moves(from, to).purge;
  if (leaving.empty()) return;
  if (detect_distribution().image_based)
    return reporter_.note("These are part of this host's image, so they stay: " + join(leaving, " "));
  Strings spared = wanted_dependencies(from, leaving, manager());
  // The packages that a newly installed build needs are not yet marked as manually installed.
  for (const auto& component : to.builds()) {
    const auto manifest = entry_manifest(layout_.prefix, component.entry);
    if (!manifest) continue;
    for (const auto& family : manifest->needs.packages)
      append_new(spared, manager().inventory().providers_of(family.second));
  }
  purge(leaving, spared);
  const Strings requested = without(from.all(&Component::requested_packages), spared);
  // An autoremover keeps every package that could meet a dependency, even where another meets it too.
  for (const auto& name : manager().inventory().present(without(requested, without(requested, leaving)))) {
    const Simulation simulation = manager().simulate_removal({name});
    if (const Strings dependants = without(simulation.removed, {name});
        !dependants.empty() || !simulation.added.empty()) {
      reporter_.warn(fmt::format("{} stays, since removing it would also {} {}", name,
                                 dependants.empty() ? "install" : "remove",
                                 listing(dependants.empty() ? simulation.added : dependants, 6)));
      continue;
    }
    manager().purge({name});
    purge(leaving, spared);
  }
  if (const Strings staying = manager().inventory().present(leaving); !staying.empty())
    reporter_.note("These have come to be needed, so they stay: " + join(staying, " "));
}

// Packages that have to stay remain recorded, so that a later purge can try again.
void PackageTracker::purge(const Strings& candidates, const Strings& spared) {
  if (candidates.empty()) return;
  append_new(state_.added_packages, candidates);
  save_state(layout_, state_);
  manager().purge(manager().unneeded(without(candidates, spared)));
  const Strings staying = manager().inventory().present(candidates);
  state_.added_packages = without(state_.added_packages, without(candidates, staying));
  save_state(layout_, state_);
}

}  // namespace clb
