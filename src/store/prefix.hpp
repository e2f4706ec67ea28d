// The folder that holds an install. It may be shared with other software, such as /usr/local.
#pragma once

#include "store/state.hpp"

namespace clb {

class Prefix {
 public:
  explicit Prefix(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }
  fs::path store() const { return root_ / "store"; }
  // This vendors folder has only our runtimes. `env` and `run` point the loader at it.
  fs::path private_vendors() const { return root_ / "vendors"; }
  fs::path records() const { return root_ / ".clbootstrap"; }
  fs::path state_file() const { return records() / "state.json"; }
  fs::path journal_file() const { return records() / "journal.json"; }
  fs::path lock_file() const { return records() / "lock"; }
  // A folder in records() whose name has this prefix is scratch space of the run that holds the lock.
  static constexpr const char* kScratchPrefix = "scratch-";

  fs::path library_of(const Component& component) const {
    return store() / component.entry / component.library;
  }

  bool has_state() const;
  // Returns an empty state if there is no file. A damaged or newer file throws, so that it is never
  // overwritten.
  State read_state() const;
  void write_state(const State& state) const;

  std::optional<Journal> read_journal() const;
  void write_journal(const Journal& journal) const;
  void remove_journal() const;

  // Deletes whatever a killed run left half written. The caller must hold the lock.
  void remove_leftovers() const;

 private:
  fs::path root_;
};

}  // namespace clb
