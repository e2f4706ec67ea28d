// Makes every change to packages, and records each in the state so that a purge can undo it.
#pragma once

#include "ops/switch/step.hpp"

namespace clb {

class PackageTracker {
 public:
  // `manager` may be null.
  PackageTracker(const InstallLayout& layout, State& state, PackageManager* manager, Reporter& reporter)
      : layout_(layout), state_(state), manager_(manager), reporter_(reporter) {}

  // Throws if the host has no package manager that we support.
  PackageManager& manager() const;

  void add(const AddPackages& step);
  // Ends a journalled transaction.
  void record(const Strings& expected);
  void mark_manual(const MarkPackagesManual& step);
  void purge(const Strings& candidates, const Strings& spared = {});

  // A switch calls these three in this order.
  void prepare_switch(const Generation& from, Generation& target);
  void install_for_switch(const Generation& from, const Generation& target);
  void purge_after_switch(const Generation& from, const Generation& to);

 private:
  const InstallLayout& layout_;
  State& state_;
  PackageManager* manager_;
  Reporter& reporter_;
};

}  // namespace clb
