#pragma once

#include "ops/executor.hpp"

namespace clb {

struct SessionOptions {
  bool offline = false;
  bool dry_run = false;
  bool allow_first = false;
  // Passed on to the steps that go through sudo.
  Strings step_options;
};

// One command's hold on an install that it means to change. If this process may write there, it holds the
// lock from planning to the end. If not, each step goes through sudo, and root checks that the plan still
// fits.
class Session {
 public:
  // Waits for the lock, and recovers from a run that was cut off. A dry run does neither.
  Session(Site site, SessionOptions options, Reporter& reporter);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const Site& site() const { return site_; }
  Reporter& reporter() const { return reporter_; }
  State state() const { return site_.prefix.read_state(); }
  // As things are now.
  HostFacts facts() const;

  // Throws now, rather than after a build, if the steps could not be carried out.
  void require_privilege();
  void perform(Step step);

 private:
  Site site_;
  SessionOptions options_;
  Reporter& reporter_;
  std::unique_ptr<PackageManager> packages_;
  bool through_sudo_;
  std::optional<Executor> executor_;
  // Of the state as this command found it, or as its last step left it.
  std::string fingerprint_;
};

}  // namespace clb
