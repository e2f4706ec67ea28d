#include "ops/switch/selinux_labels.hpp"

#include <fmt/format.h>

#include "os/process.hpp"

namespace clb {

void restore_labels(const fs::path& tree, Reporter& reporter) {
  // restorecon is installed with the SELinux policy, and does nothing where SELinux is off.
  if (!find_program("restorecon", kSystemPath)) return;
  const ProcessResult outcome =
      run({.argv = {"restorecon", "-R", tree}, .environment = clean_environment(), .merge_errors = true});
  if (outcome.succeeded()) return;
  reporter.warn(fmt::format("restorecon {}, so SELinux may keep confined programs from loading {}:\n{}",
                            outcome.status_text(), tree.string(), last_lines(outcome.output, 3)));
}

}  // namespace clb
