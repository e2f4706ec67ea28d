#include "ops/executor.hpp"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include <cstring>

#include "base/error.hpp"
#include "ops/labels.hpp"
#include "ops/proof.hpp"
#include "ops/registrations.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "plan/image_host.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

Strings as_strings(const std::vector<fs::path>& paths) {
  return {paths.begin(), paths.end()};
}

std::string utc_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

bool moves_packages(const Generation& from, const Generation& to) {
  const PackageMoves moves = package_moves(from, to);
  return !moves.install.empty() || !moves.remove.empty() || !moves.purge.empty();
}

fs::path lock_file_of(const Site& site) {
  // What we and the package manager install must be readable by all.
  umask(022);
  return site.prefix.lock_file();
}

}  // namespace

void refuse_unwritable_site(const Site& site) {
  for (const auto& [folder, option] :
       {std::pair{site.prefix.records(), "--prefix"}, std::pair{site.vendors, "--vendors-dir"}}) {
    const int obstacle = write_obstacle(folder);
    if (obstacle == 0) continue;
    Error error("cannot write to {}: {}", nearest_existing(folder).string(), std::strerror(obstacle));
    if (site.user_scope) throw std::move(error).hint("choose another folder with {} DIR", option);
    throw std::move(error).hint(
        "choose another folder with {} DIR, or install into your home folder with --user", option);
  }
}

Executor::Executor(const Site& site, PackageManager* packages, Reporter& reporter)
    : site_(site),
      packages_(packages),
      reporter_(reporter),
      lock_(lock_file_of(site), reporter),
      state_(site.prefix.read_state()) {
  append_new(state_.created_folders, as_strings(lock_.created_folders()));
  lock_.adopt_folders({site.prefix.records()});
  // A killed run may have made it, and not lived to record that.
  if (site.prefix.root().filename() == "clbootstrap") lock_.adopt_folders({site.prefix.root()});
  recover();
}

void Executor::perform(const Step& step) {
  try {
    if (const auto* addition = std::get_if<AddPackages>(&step)) add_packages(*addition);
    if (const auto* shield = std::get_if<ShieldPackages>(&step)) shield_packages(*shield);
    if (const auto* move = std::get_if<Switch>(&step)) apply(*move);
    if (const auto* cleanup = std::get_if<Cleanup>(&step)) clean_up(*cleanup);
  } catch (const std::exception&) {
    if (!path_exists(site_.prefix.journal_file())) tidy();
    throw;
  }
  tidy();
}

PackageManager& Executor::packages() const {
  if (packages_ == nullptr) throw Error("this needs the package manager, which was not found");
  return *packages_;
}

void Executor::save() {
  state_.user_scope = site_.user_scope;
  state_.vendors_folder = site_.vendors;
  site_.prefix.write_state(state_);
}

void Executor::recover() {
  const auto journal = site_.prefix.read_journal();
  site_.prefix.remove_leftovers();
  if (!journal) return tidy();
  const Generation* from = state_.find(journal->from);
  if (from == nullptr ||
      (state_.current != journal->from && !(journal->target && journal->target->number == state_.current))) {
    throw Error("{} is damaged: it does not fit the state", site_.prefix.journal_file().string())
        .hint("the file was left as it is; see \"Damaged state\" in docs/recovery.md");
  }
  const DeferInterrupts until_recovered;
  if (!journal->target || moves_packages(*from, *journal->target)) packages().finish_interrupted();
  std::string outcome;
  if (!journal->target) {
    record_packages(packages().inventory().present(journal->packages));
    outcome = packages().inventory().missing(journal->packages).empty()
                  ? "its package transaction is now complete"
                  : "its package transaction stopped short, and what it added is recorded";
  } else if (journal->target->number == state_.current) {
    move_registrations(site_, *from, *journal->target, {}, packages_, reporter_);
    finish_switch(*from);
    outcome = fmt::format("its switch to generation {} is now complete", state_.current);
  } else {
    undo_switch(*journal->target);
    outcome = fmt::format("its switch is undone, and generation {} is current", state_.current);
  }
  reporter_.note("Recovered from a run that was cut off: " + outcome);
  reporter_.lasting("An earlier run was cut off; " + outcome + ".");
  tidy();
}

void Executor::add_packages(const AddPackages& step) {
  const Strings missing = packages().inventory().missing(step.missing);
  if (missing.empty()) return;
  const Strings expected = packages().prepare_install(missing);
  save();
  site_.prefix.write_journal({.from = state_.current, .packages = expected});
  try {
    packages().install(missing);
  } catch (const Error&) {
    // All of them: a failed transaction leaves some unpacked, to be configured later.
    record_packages(expected);
    throw;
  }
  record_packages(expected);
}

void Executor::shield_packages(const ShieldPackages& step) {
  const DeferInterrupts until_marked;
  const Strings exposed = packages().automatic(packages().inventory().providers_of(step.needs));
  if (exposed.empty()) return;
  append_new(state_.shielded_packages, without(exposed, state_.added_packages));
  save();
  packages().set_automatic(exposed, false);
  reporter_.note("Marked as wanted, to be spared by an autoremove: " + join(exposed, " "));
}

void Executor::record_packages(const Strings& expected) {
  const DeferInterrupts until_recorded;
  append_new(state_.added_packages, expected);
  save();
  site_.prefix.remove_journal();
  if (const Strings added = packages().inventory().present(expected); !added.empty()) {
    reporter_.lasting(fmt::format("{} added, recorded for `uninstall --purge` to remove: {}.",
                                  counted(added.size(), "package") + (added.size() == 1 ? " was" : " were"),
                                  listing(added, 12)));
  }
}

void Executor::apply(Switch move) {
  if (move.from != state_.current || move.last_number != state_.last_number) {
    throw Error("another run has changed the install since this one made its plan")
        .hint("run this command again");
  }
  if (move.target.number > state_.last_number) move.target.created = utc_now();
  const Generation from = state_.active();
  Strings new_entries;
  for (const auto& bundle : move.bundles) new_entries.push_back(bundle.entry);

  try {
    for (const auto& bundle : move.bundles) {
      add_entry(site_.prefix, bundle.file, bundle.sha256, bundle.entry);
      restore_labels(site_.prefix.store() / bundle.entry, reporter_);
    }
    Proof proof(site_, from, move, reporter_);
    proof.before_switch();
    prepare_packages(from, move.target);
    begin_switch(move);
    install_for(from, move.target);
    throw_if_interrupted();
    move_registrations(site_, from, move.target, move.drifted, packages_, reporter_);
    proof.after_switch();
    commit(move.target);
  } catch (const std::exception&) {
    const DeferInterrupts until_undone;
    try {
      // A failed commit may or may not have reached the disk.
      if (site_.prefix.has_state()) state_ = site_.prefix.read_state();
      if (path_exists(site_.prefix.journal_file())) {
        if (state_.current != move.from) throw Error("the state could not be synced");
        undo_switch(move.target);
      }
      discard_entries(new_entries);
    } catch (const std::exception& cause) {
      reporter_.lasting(fmt::format(
          "The switch is neither complete nor undone ({}). The next run will settle it.", cause.what()));
    }
    throw;
  }
  const DeferInterrupts until_finished;
  reporter_.lasting(fmt::format("Generation {} is current.", state_.current));
  finish_switch(from);
}

// What a runtime's package brings along depends on the machine as it is now, not as it was when the
// generation was planned or last in force. One that the user has installed since is theirs.
void Executor::prepare_packages(const Generation& from, Generation& target) {
  const Strings wanted = package_moves(from, target).install;
  if (wanted.empty()) return;
  const Strings missing = packages().inventory().missing(wanted);
  if (!missing.empty() && detect_distribution().image_based) throw cannot_install_into_image(missing);
  const Strings expected = missing.empty() ? Strings{} : packages().prepare_install(missing);
  for (auto& component : target.components) {
    if (without(component.requested_packages, from.all(&Component::requested_packages)).empty()) continue;
    std::erase_if(component.requested_packages, [&](const auto& name) { return !has(missing, name); });
    component.added_packages = component.requested_packages.empty() ? Strings{}
                               : component.requested_packages == missing
                                   ? expected
                                   : packages().simulate_install(component.requested_packages).added;
  }
}

void Executor::begin_switch(const Switch& move) {
  const auto overrides = move.target.overrides();
  const bool writes = std::any_of(overrides.begin(), overrides.end(),
                                  [](const auto& entry) { return entry.second.bytes.has_value(); }) ||
                      !std::all_of(move.target.components.begin(), move.target.components.end(),
                                   std::mem_fn(&Component::from_distro));
  if (writes) append_new(state_.created_folders, as_strings(missing_folders(site_.vendors)));
  save();
  site_.prefix.write_journal({.from = move.from, .target = move.target});
}

// Before the commit, as it may need the network. Undoing a switch only ever removes packages.
void Executor::install_for(const Generation& from, const Generation& target) {
  const Strings wanted = package_moves(from, target).install;
  if (wanted.empty()) return;
  const Strings missing = packages().inventory().missing(wanted);
  if (missing.empty()) return;
  packages().install(missing);
  Strings automatic;
  for (const auto& removed : from.removed_packages()) {
    if (!has(missing, removed.name)) continue;
    reporter_.lasting(fmt::format("The package {} is installed again.", removed.name));
    if (removed.automatic) automatic.push_back(removed.name);
  }
  packages().set_automatic(automatic, true);
}

void Executor::commit(const Generation& target) {
  if (target.number > state_.last_number) {
    state_.generations.push_back(target);
    state_.last_number = target.number;
  }
  for (auto& generation : state_.generations) {
    if (generation.number == target.number) generation = target;
  }
  state_.current = target.number;
  save();
}

// A removal that fails is reported once. Kept in the journal, it would block every later run.
void Executor::finish_switch(const Generation& from) {
  const PackageMoves moves = package_moves(from, state_.active());
  try {
    if (!moves.remove.empty()) packages().remove(packages().inventory().present(moves.remove));
    purge_runtime_packages(from, state_.active());
  } catch (const Error&) {
    site_.prefix.remove_journal();
    throw;
  }
  site_.prefix.remove_journal();
}

void Executor::undo_switch(const Generation& abandoned) {
  move_registrations(site_, abandoned, state_.active(), {}, packages_, reporter_);
  try {
    purge_runtime_packages(abandoned, state_.active());
  } catch (const Error& error) {
    reporter_.lasting(fmt::format("Packages that were added could not be removed again: {}.", error.what()));
  }
  site_.prefix.remove_journal();
}

void Executor::purge_runtime_packages(const Generation& from, const Generation& to) {
  const Strings leaving = package_moves(from, to).purge;
  if (leaving.empty()) return;
  if (detect_distribution().image_based)
    return reporter_.note("These are part of this host's image, so they stay: " + join(leaving, " "));
  Strings spared = wanted_dependencies(from, leaving, packages());
  // What a build that has just arrived needs is not yet marked as wanted.
  for (const auto& component : to.components) {
    const auto manifest =
        component.from_distro() ? std::nullopt : entry_manifest(site_.prefix, component.entry);
    if (!manifest) continue;
    for (const auto& family : manifest->needs.packages)
      append_new(spared, packages().inventory().providers_of(family.second));
  }
  purge_packages(leaving, spared);
}

// Those that have to stay are remembered, so that a purge can try again.
void Executor::purge_packages(const Strings& candidates, const Strings& spared) {
  if (candidates.empty()) return;
  append_new(state_.added_packages, candidates);
  save();
  packages().purge(packages().unneeded(without(candidates, spared)));
  const Strings staying = packages().inventory().present(candidates);
  if (!staying.empty()) reporter_.note("These have come to be needed, so they stay: " + join(staying, " "));
  state_.added_packages = without(state_.added_packages, without(candidates, staying));
  save();
}

void Executor::discard_entries(const Strings& entries) {
  for (const auto& entry : without(entries, state_.entries())) {
    if (const auto user = entry_user(site_.prefix, entry)) {
      reporter_.warn(fmt::format(
          "{} stays, since process {} is using it; `clbootstrap gc` will delete it later", entry, *user));
    } else if (!remove_entry(site_.prefix, entry)) {
      reporter_.warn(fmt::format("{} stays, since it holds files that are not ours",
                                 (site_.prefix.store() / entry).string()));
    }
  }
}

void Executor::clean_up(const Cleanup& cleanup) {
  if (cleanup.everything ? !state_.active().empty() : has(cleanup.generations, state_.current)) {
    throw Error("another run has changed the install since this one made its plan")
        .hint("run this command again");
  }
  if (!cleanup.packages.empty()) {
    site_.prefix.write_journal({.from = state_.current});
    try {
      purge_packages(cleanup.packages);
    } catch (const Error&) {
      site_.prefix.remove_journal();
      throw;
    }
    site_.prefix.remove_journal();
    reporter_.lasting("Packages that clbootstrap had added were removed.");
  }
  if (cleanup.everything) {
    if (!state_.shielded_packages.empty())
      packages().set_automatic(packages().inventory().present(state_.shielded_packages), true);
    state_ = {.created_folders = state_.created_folders};
  }
  if (!cleanup.generations.empty() || cleanup.everything) {
    state_.drop_generations(cleanup.generations);
    save();
    reporter_.lasting("Old generations were forgotten.");
  }
  discard_entries(cleanup.entries);
}

// Removes whatever has come to hold nothing, down to the state and the prefix.
void Executor::tidy() {
  remove_if_empty(site_.prefix.store());
  if (state_.active().components.empty()) remove_if_empty(site_.prefix.own_vendors());
  std::vector<fs::path> folders(state_.created_folders.begin(), state_.created_folders.end());
  std::sort(folders.rbegin(), folders.rend());
  for (const auto& folder : folders) {
    if (!is_within(site_.prefix.records(), folder)) remove_if_empty(folder);
  }
  if (state_.last_number == 0 && state_.added_packages.empty() && state_.shielded_packages.empty()) {
    remove_durably(site_.prefix.state_file());
    lock_.adopt_folders(folders);
  }
}

}  // namespace clb
