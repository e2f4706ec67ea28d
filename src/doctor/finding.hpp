#pragma once

#include "plan/switch.hpp"

namespace clb {

enum class Severity {
  // Programs fail.
  error,
  // Once all checks have run, this is replaced with `warning` if some device works, and otherwise with
  // `error`.
  error_if_nothing_works,
  // Something is wrong, but a device works.
  warning,
  // Nothing is wrong, but this may be what the user is wondering about.
  note,
};

// What `doctor --fix` would do about a finding.
struct Repair {
  std::optional<IcdOverride> icd;
  // A file that has drifted from what the current generation says, and is to be restored.
  std::string drifted;
  std::optional<IncomingBundle> bundle;
};

struct Finding {
  // docs/reference/findings.md lists the ids. An id never changes its meaning.
  std::string id;
  Severity severity = Severity::error;
  // The file, variable or library to blame.
  std::string culprit;
  std::string message;
  // The command that fixes the fault. If there is a repair, this does the same by hand.
  std::string fix;
  // The output of another program, such as the driver.
  std::string details;
  std::optional<Repair> repair;
};

}  // namespace clb
