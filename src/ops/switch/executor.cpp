#include "ops/switch/executor.hpp"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include <cstring>

#include "base/error.hpp"
#include "ops/links/links.hpp"
#include "ops/locate/locate.hpp"
#include "ops/proof/proof.hpp"
#include "ops/switch/registrations.hpp"
#include "ops/switch/selinux_labels.hpp"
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
  const auto* transition = std::get_if<Switch>(&step);
  return std::holds_alternative<Cleanup>(step) || (transition != nullptr && transition->bundles.empty());
}

fs::path lock_file_of(const InstallLayout& layout) {
  // What we and the package manager install must be readable by all.
  umask(022);
  if (!has_free_space(layout.prefix.records())) release_reserve(layout.prefix);
  return layout.prefix.lock_file();
}

}  // namespace

void refuse_unwritable_install(const InstallLayout& layout) {
  for (const auto& [folder, option] :
       {std::pair{layout.prefix.records(), "--prefix"}, std::pair{layout.vendors, "--vendors-dir"}}) {
    const int write_error = write_errno(folder);
    if (write_error == 0) continue;
    Error error("cannot write to {}: {}", nearest_existing(folder).string(), std::strerror(write_error));
    if (layout.is_user_install()) throw std::move(error).hint("choose another folder with {} DIR", option);
    throw std::move(error).hint(
        "choose another folder with {} DIR, or install into your home folder with --user", option);
  }
}

Executor::Executor(const InstallLayout& layout, PackageManager* packages, Reporter& reporter)
    : layout_(layout),
      packages_(packages),
      reporter_(reporter),
      lock_(lock_file_of(layout), reporter),
      state_(layout.prefix.read_state()),
      package_tracker_(layout, state_, packages, reporter) {
  append_new(state_.created_folders, as_strings(lock_.created_folders()));
  lock_.adopt_folders({layout.prefix.records()});
  // A killed run may have created the prefix and died before it recorded that.
  if (layout.prefix.root().filename() == "clbootstrap" && !find_access_denial(layout.prefix.root()))
    lock_.adopt_folders({layout.prefix.root()});
  recover();
}

std::string Executor::perform(const Step& step, const std::string& fingerprint) {
  // Recover and MarkPackagesManual are valid in any state, so their fingerprint is not checked.
  const bool planned =
      !std::holds_alternative<Recover>(step) && !std::holds_alternative<MarkPackagesManual>(step);
  if (planned && fingerprint != state_.fingerprint()) throw stale_plan();
  if (needs_no_space(step)) release_reserve(layout_.prefix);
  try {
    if (const auto* addition = std::get_if<AddPackages>(&step)) package_tracker_.add(*addition);
    if (const auto* mark_manual = std::get_if<MarkPackagesManual>(&step))
      package_tracker_.mark_manual(*mark_manual);
    if (const auto* transition = std::get_if<Switch>(&step)) apply(*transition);
    if (const auto* cleanup = std::get_if<Cleanup>(&step)) clean_up(*cleanup);
  } catch (const std::exception&) {
    if (!path_exists(layout_.prefix.journal_file())) remove_unused();
    throw;
  }
  remove_unused();
  return planned ? state_.fingerprint() : fingerprint;
}

void Executor::recover() {
  const auto journal = layout_.prefix.read_journal();
  layout_.prefix.remove_leftovers();
  if (!journal) return remove_unused();
  const Generation* from = state_.find(journal->from);
  if (from == nullptr ||
      (state_.current != journal->from && !(journal->target && journal->target->number == state_.current))) {
    throw Error("{} is damaged: it does not fit the state", layout_.prefix.journal_file().string())
        .hint("the file was left as it is; see \"Damaged state\" in docs/reference/recovery.md");
  }
  const DeferInterrupts until_recovered;
  release_reserve(layout_.prefix);
  if (!journal->target || moves_packages(*from, *journal->target))
    package_tracker_.manager().finish_interrupted();
  std::string outcome;
  if (!journal->target) {
    package_tracker_.record(package_tracker_.manager().inventory().present(journal->packages));
    outcome = package_tracker_.manager().inventory().missing(journal->packages).empty()
                  ? "its package transaction is now complete"
                  : "its package transaction stopped short, and what it added is recorded";
  } else if (journal->target->number == state_.current) {
    move_registrations(layout_, *from, *journal->target, {}, packages_, reporter_);
    finish_switch(*from);
    outcome = fmt::format("its switch to generation {} is now complete", state_.current);
  } else {
    undo_switch(*journal->target);
    outcome = fmt::format("its switch is undone, and generation {} is current", state_.current);
  }
  reporter_.note("Recovered from a run that was cut off: " + outcome);
  reporter_.record_change("An earlier run was cut off; " + outcome + ".");
  remove_unused();
}

void Executor::apply(Switch transition) {
  const bool is_new = transition.target.number > state_.last_number;
  if (transition.from != state_.current || transition.last_number != state_.last_number ||
      state_.find(is_new ? transition.target.parent : transition.target.number) == nullptr) {
    throw stale_plan();
  }
  if (is_new) transition.target.created = utc_now();
  const Generation from = state_.active();
  Strings new_entries;
  for (const auto& bundle : transition.bundles) new_entries.push_back(bundle.entry);

  try {
    for (const auto& bundle : transition.bundles) {
      add_entry(layout_.prefix, bundle.file, bundle.sha256, bundle.entry);
      restore_labels(layout_.prefix.store() / bundle.entry, reporter_);
    }
    Proof proof(layout_, from, transition, reporter_);
    proof.before_switch();
    package_tracker_.prepare_switch(from, transition.target);
    begin_switch(transition);
    package_tracker_.install_for_switch(from, transition.target);
    throw_if_interrupted();
    move_registrations(layout_, from, transition.target, transition.drifted, packages_, reporter_);
    proof.after_switch();
    commit(transition.target);
  } catch (const std::exception&) {
    const DeferInterrupts until_undone;
    try {
      // A failed commit may or may not have reached the disk.
      if (layout_.prefix.has_state()) state_ = layout_.prefix.read_state();
      if (path_exists(layout_.prefix.journal_file())) {
        if (state_.current != transition.from) throw Error("the state could not be synced");
        undo_switch(transition.target);
      }
      discard_entries(new_entries);
    } catch (const std::exception& cause) {
      reporter_.record_change(fmt::format(
          "The switch is neither complete nor undone ({}). The next run will settle it.", cause.what()));
    }
    throw;
  }
  const DeferInterrupts until_finished;
  reporter_.record_change(fmt::format("Generation {} is current.", state_.current));
  finish_switch(from);
}

void Executor::begin_switch(const Switch& transition) {
  const auto overrides = transition.target.overrides();
  const bool writes = std::any_of(overrides.begin(), overrides.end(),
                                  [](const auto& entry) { return entry.second.bytes.has_value(); }) ||
                      std::ranges::any_of(transition.target.builds(), &Component::is_runtime);
  if (writes) append_new(state_.created_folders, as_strings(missing_folders(layout_.vendors)));
  save_state(layout_, state_);
  layout_.prefix.write_journal({.from = transition.from, .target = transition.target});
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
  save_state(layout_, state_);
}

// A failed removal is reported once and then dropped from the journal, where it would block every later run.
void Executor::finish_switch(const Generation& from) {
  const PackageMoves moves = package_moves(from, state_.active());
  try {
    if (!moves.remove.empty())
      package_tracker_.manager().remove(package_tracker_.manager().inventory().present(moves.remove));
    package_tracker_.purge_after_switch(from, state_.active());
  } catch (const Error&) {
    layout_.prefix.remove_journal();
    throw;
  }
  layout_.prefix.remove_journal();
}

void Executor::undo_switch(const Generation& abandoned) {
  move_registrations(layout_, abandoned, state_.active(), {}, packages_, reporter_);
  try {
    package_tracker_.purge_after_switch(abandoned, state_.active());
  } catch (const Error& error) {
    reporter_.record_change(
        fmt::format("Packages that were added could not be removed again: {}.", error.what()));
  }
  layout_.prefix.remove_journal();
}

void Executor::discard_entries(const Strings& entries) {
  for (const auto& entry : without(entries, state_.entries())) {
    if (const auto user = entry_user(layout_.prefix, entry)) {
      reporter_.warn(fmt::format(
          "{} stays, since process {} is using it; `clbootstrap gc` will delete it later", entry, *user));
    } else if (!remove_entry(layout_.prefix, entry)) {
      reporter_.warn(fmt::format("{} stays, since it holds files that are not ours",
                                 (layout_.prefix.store() / entry).string()));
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
    save_state(layout_, state_);
    reporter_.record_change("Old generations were forgotten.");
  }
  discard_entries(cleanup.entries);
  if (!cleanup.packages.empty()) {
    layout_.prefix.write_journal({.from = state_.current});
    try {
      package_tracker_.purge(cleanup.packages);
    } catch (const Error&) {
      layout_.prefix.remove_journal();
      throw;
    }
    layout_.prefix.remove_journal();
    reporter_.record_change("Packages that clbootstrap had added were removed.");
  }
  if (!cleanup.everything) return;
  if (!state_.shielded_packages.empty())
    package_tracker_.manager().set_automatic(
        package_tracker_.manager().inventory().present(state_.shielded_packages), true);
  state_ = {.created_folders = state_.created_folders};
  save_state(layout_, state_);
}

// Updates the links, and removes our folders and records that have become empty, up to the state and the
// prefix itself.
void Executor::remove_unused() {
  update_links(layout_, reporter_);
  remove_if_empty(layout_.prefix.store());
  if (state_.active().runtimes().empty()) remove_if_empty(layout_.prefix.private_vendors());
  std::vector<fs::path> folders(state_.created_folders.begin(), state_.created_folders.end());
  std::sort(folders.rbegin(), folders.rend());
  for (const auto& folder : folders) {
    if (!is_within(layout_.prefix.records(), folder)) remove_if_empty(folder);
  }
  if (state_.last_number == 0 && state_.added_packages.empty() && state_.shielded_packages.empty()) {
    release_reserve(layout_.prefix);
    remove_durably(layout_.prefix.state_file());
    lock_.adopt_folders(folders);
  } else if (layout_.prefix.has_state()) {
    fill_reserve(layout_.prefix);
  }
}

}  // namespace clb
