#include "ops/executor.hpp"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include <cstring>

#include "base/error.hpp"
#include "ops/labels.hpp"
#include "ops/links.hpp"
#include "ops/locate.hpp"
#include "ops/proof.hpp"
#include "ops/registrations.hpp"
#include "os/access.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "store/entries.hpp"
#include "store/reserve.hpp"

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

// Such a step must work on a full disk.
bool needs_no_space(const Step& step) {
  const auto* move = std::get_if<Switch>(&step);
  return std::holds_alternative<Cleanup>(step) || (move != nullptr && move->bundles.empty());
}

fs::path lock_file_of(const Site& site) {
  // What we and the package manager install must be readable by all.
  umask(022);
  if (!has_room(site.prefix.records())) release_reserve(site.prefix);
  return site.prefix.lock_file();
}

}  // namespace

void refuse_unwritable_site(const Site& site) {
  for (const auto& [folder, option] :
       {std::pair{site.prefix.records(), "--prefix"}, std::pair{site.vendors, "--vendors-dir"}}) {
    const int obstacle = write_obstacle(folder);
    if (obstacle == 0) continue;
    Error error("cannot write to {}: {}", nearest_existing(folder).string(), std::strerror(obstacle));
    if (site.is_user_install()) throw std::move(error).hint("choose another folder with {} DIR", option);
    throw std::move(error).hint(
        "choose another folder with {} DIR, or install into your home folder with --user", option);
  }
}

Executor::Executor(const Site& site, PackageManager* packages, Reporter& reporter)
    : site_(site),
      packages_(packages),
      reporter_(reporter),
      lock_(lock_file_of(site), reporter),
      state_(site.prefix.read_state()),
      ledger_(site, state_, packages, reporter) {
  append_new(state_.created_folders, as_strings(lock_.created_folders()));
  lock_.adopt_folders({site.prefix.records()});
  // A killed run may have made it, and not lived to record that.
  if (site.prefix.root().filename() == "clbootstrap" && !barrier_to(site.prefix.root()))
    lock_.adopt_folders({site.prefix.root()});
  recover();
}

std::string Executor::perform(const Step& step, const std::string& fingerprint) {
  // These two fit any state.
  const bool planned =
      !std::holds_alternative<Recover>(step) && !std::holds_alternative<ShieldPackages>(step);
  if (planned && fingerprint != state_.fingerprint()) throw stale_plan();
  if (needs_no_space(step)) release_reserve(site_.prefix);
  try {
    if (const auto* addition = std::get_if<AddPackages>(&step)) ledger_.add(*addition);
    if (const auto* shield = std::get_if<ShieldPackages>(&step)) ledger_.shield(*shield);
    if (const auto* move = std::get_if<Switch>(&step)) apply(*move);
    if (const auto* cleanup = std::get_if<Cleanup>(&step)) clean_up(*cleanup);
  } catch (const std::exception&) {
    if (!path_exists(site_.prefix.journal_file())) tidy();
    throw;
  }
  tidy();
  return planned ? state_.fingerprint() : fingerprint;
}

void Executor::recover() {
  const auto journal = site_.prefix.read_journal();
  site_.prefix.remove_leftovers();
  if (!journal) return tidy();
  const Generation* from = state_.find(journal->from);
  if (from == nullptr ||
      (state_.current != journal->from && !(journal->target && journal->target->number == state_.current))) {
    throw Error("{} is damaged: it does not fit the state", site_.prefix.journal_file().string())
        .hint("the file was left as it is; see \"Damaged state\" in docs/reference/recovery.md");
  }
  const DeferInterrupts until_recovered;
  release_reserve(site_.prefix);
  if (!journal->target || moves_packages(*from, *journal->target)) ledger_.manager().finish_interrupted();
  std::string outcome;
  if (!journal->target) {
    ledger_.record(ledger_.manager().inventory().present(journal->packages));
    outcome = ledger_.manager().inventory().missing(journal->packages).empty()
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

void Executor::apply(Switch move) {
  const bool is_new = move.target.number > state_.last_number;
  if (move.from != state_.current || move.last_number != state_.last_number ||
      state_.find(is_new ? move.target.parent : move.target.number) == nullptr) {
    throw stale_plan();
  }
  if (is_new) move.target.created = utc_now();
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
    ledger_.prepare_switch(from, move.target);
    begin_switch(move);
    ledger_.install_for_switch(from, move.target);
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

void Executor::begin_switch(const Switch& move) {
  const auto overrides = move.target.overrides();
  const bool writes = std::any_of(overrides.begin(), overrides.end(),
                                  [](const auto& entry) { return entry.second.bytes.has_value(); }) ||
                      std::ranges::any_of(move.target.builds(), &Component::is_runtime);
  if (writes) append_new(state_.created_folders, as_strings(missing_folders(site_.vendors)));
  save_state(site_, state_);
  site_.prefix.write_journal({.from = move.from, .target = move.target});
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
  save_state(site_, state_);
}

// A removal that fails is reported once. Kept in the journal, it would block every later run.
void Executor::finish_switch(const Generation& from) {
  const PackageMoves moves = package_moves(from, state_.active());
  try {
    if (!moves.remove.empty()) ledger_.manager().remove(ledger_.manager().inventory().present(moves.remove));
    ledger_.purge_after_switch(from, state_.active());
  } catch (const Error&) {
    site_.prefix.remove_journal();
    throw;
  }
  site_.prefix.remove_journal();
}

void Executor::undo_switch(const Generation& abandoned) {
  move_registrations(site_, abandoned, state_.active(), {}, packages_, reporter_);
  try {
    ledger_.purge_after_switch(abandoned, state_.active());
  } catch (const Error& error) {
    reporter_.lasting(fmt::format("Packages that were added could not be removed again: {}.", error.what()));
  }
  site_.prefix.remove_journal();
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
  if (cleanup.everything ? !state_.active().empty() : has(cleanup.generations, state_.current))
    throw stale_plan();
  // The builds go before the packages, since a package manager needs room to remove anything.
  if (!cleanup.generations.empty()) {
    state_.drop_generations(cleanup.generations);
    if (state_.find(state_.current) == nullptr) state_.current = 0;
    save_state(site_, state_);
    reporter_.lasting("Old generations were forgotten.");
  }
  discard_entries(cleanup.entries);
  if (!cleanup.packages.empty()) {
    site_.prefix.write_journal({.from = state_.current});
    try {
      ledger_.purge(cleanup.packages);
    } catch (const Error&) {
      site_.prefix.remove_journal();
      throw;
    }
    site_.prefix.remove_journal();
    reporter_.lasting("Packages that clbootstrap had added were removed.");
  }
  if (!cleanup.everything) return;
  if (!state_.shielded_packages.empty())
    ledger_.manager().set_automatic(ledger_.manager().inventory().present(state_.shielded_packages), true);
  state_ = {.created_folders = state_.created_folders};
  save_state(site_, state_);
}

// Removes whatever has come to hold nothing, down to the state and the prefix.
void Executor::tidy() {
  update_links(site_, reporter_);
  remove_if_empty(site_.prefix.store());
  if (state_.active().runtimes().empty()) remove_if_empty(site_.prefix.own_vendors());
  std::vector<fs::path> folders(state_.created_folders.begin(), state_.created_folders.end());
  std::sort(folders.rbegin(), folders.rend());
  for (const auto& folder : folders) {
    if (!is_within(site_.prefix.records(), folder)) remove_if_empty(folder);
  }
  if (state_.last_number == 0 && state_.added_packages.empty() && state_.shielded_packages.empty()) {
    release_reserve(site_.prefix);
    remove_durably(site_.prefix.state_file());
    lock_.adopt_folders(folders);
  } else if (site_.prefix.has_state()) {
    fill_reserve(site_.prefix);
  }
}

}  // namespace clb
