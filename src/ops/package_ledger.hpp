// Every change to packages, each recorded in the state so that a purge can undo it.
#pragma once

#include "ops/step.hpp"

namespace clb {

class PackageLedger {
 public:
  // `manager` may be null.
  PackageLedger(const Site& site, State& state, PackageManager* manager, Reporter& reporter)
      : site_(site), state_(state), manager_(manager), reporter_(reporter) {}

  // Throws if there is none.
  PackageManager& manager() const;

  void add(const AddPackages& step);
  // Ends a journalled transaction.
  void record(const Strings& expected);
  void shield(const ShieldPackages& step);
  void purge(const Strings& candidates, const Strings& spared = {});

  // The packages of a switch, in the order of these three.
  void prepare_switch(const Generation& from, Generation& target);
  void install_for_switch(const Generation& from, const Generation& target);
  void purge_after_switch(const Generation& from, const Generation& to);

 private:
  const Site& site_;
  State& state_;
  PackageManager* manager_;
  Reporter& reporter_;
};

}  // namespace clb
