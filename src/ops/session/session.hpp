#pragma once

#include "ops/switch/executor.hpp"

namespace clb {

struct SessionOptions {
  bool offline = false;
  bool dry_run = false;
  bool allow_first = false;
  // Passed on to the steps that go through sudo.
  Strings step_options;
};

// A session is one command's write access to an install. If this process may write there, it holds the lock
// from planning to the end. If not, each step goes through sudo, and root checks that the plan still fits.
class Session {
 public:
  // Waits for the lock, and recovers from a run that was cut off. A dry run does neither.
  Session(InstallLayout layout, SessionOptions options, Reporter& reporter);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const InstallLayout& layout() const { return layout_; }
  Reporter& reporter() const { return reporter_; }
  State state() const { return layout_.prefix.read_state(); }
  // Gathers the facts anew on each call.
  HostFacts facts() const;

  // Throws now, rather than after a build, if the steps could not be carried out.
  void require_privilege();
  void perform(Step step);

 private:
  InstallLayout layout_;
  SessionOptions options_;
  Reporter& reporter_;
  std::unique_ptr<PackageManager> packages_;
  bool through_sudo_;
  std::optional<Executor> executor_;
  // The fingerprint of the state as this command found it, or as its last step left it.
  std::string fingerprint_;
};

}  // namespace clb
