// Carries steps out, in the process that may write to the prefix. Every file is written beside its place,
// synced, renamed, and its folder synced. The order of a switch:
//
// 1. Take the lock, and check the plan's fingerprint against the state.
// 2. Put the bundle in the store, and run a kernel on it through a private vendors folder.
// 3. Write the journal.
// 4. Install the packages that the new generation needs.
// 5. Restore and add registrations, ours after other vendors'; only then set aside and remove others.
// 6. Check that another vendor's first platform is still the first.
//    Run a kernel through the system's loader, with the loader's variables cleared. Root does so as `nobody`,
//    unless no temporary folder is open to all and allows exec.
// 7. Write the state. This is the commit; a failure before it undoes 4 and 5.
// 8. Remove the packages that the new generation drops.
// 9. Remove the journal, and bring the links up to date.
//
// On a full disk an .icd is written in place, and a purge deletes the cache and the builds before it calls
// apt or dnf, which need room of their own. An install that has no reserve of disk space gets one from the
// first command that may change it.
#pragma once

#include "ops/switch/package_tracker.hpp"
#include "os/lock.hpp"

namespace clb {

// Throws unless this process can write to the prefix and the vendors folder.
void refuse_unwritable_install(const InstallLayout& layout);

class Executor {
 public:
  // Takes the prefix's lock, and recovers. `packages` may be null.
  Executor(const InstallLayout& layout, PackageManager* packages, Reporter& reporter);

  // Throws if the step was planned for a state with another fingerprint. Returns the fingerprint to pass with
  // the next step of the same plan.
  std::string perform(const Step& step, const std::string& fingerprint);

 private:
  void recover();
  void apply(Switch transition);
  void begin_switch(const Switch& transition);
  void commit(const Generation& target);
  void finish_switch(const Generation& from);
  void undo_switch(const Generation& abandoned);
  void discard_entries(const Strings& entries);
  void clean_up(const Cleanup& cleanup);
  void remove_unused();

  const InstallLayout& layout_;
  PackageManager* packages_;
  Reporter& reporter_;
  Lock lock_;
  State state_;
  PackageTracker package_tracker_;
};

}  // namespace clb
