// Carries steps out, in the process that may write to the prefix. docs/reference/recovery.md gives the order
// of writes.
#pragma once

#include "ops/package_ledger.hpp"
#include "os/lock.hpp"

namespace clb {

// Throws unless this process can write to the prefix and the vendors folder.
void refuse_unwritable_site(const Site& site);

class Executor {
 public:
  // Takes the prefix's lock, and recovers. `packages` may be null.
  Executor(const Site& site, PackageManager* packages, Reporter& reporter);

  // Refuses a step that was planned for a state with another fingerprint. Returns the one that the next step
  // of the same plan must bring.
  std::string perform(const Step& step, const std::string& fingerprint);

 private:
  void recover();
  void apply(Switch move);
  void begin_switch(const Switch& move);
  void commit(const Generation& target);
  void finish_switch(const Generation& from);
  void undo_switch(const Generation& abandoned);
  void discard_entries(const Strings& entries);
  void clean_up(const Cleanup& cleanup);
  void tidy();

  const Site& site_;
  PackageManager* packages_;
  Reporter& reporter_;
  Lock lock_;
  State state_;
  PackageLedger ledger_;
};

}  // namespace clb
