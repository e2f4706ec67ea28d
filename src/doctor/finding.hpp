#pragma once

#include "plan/switch.hpp"

namespace clb {

enum class Severity {
  // Programs fail.
  error,
  // A warning while some device works, and an error if none does. No finished diagnosis holds one.
  error_if_nothing_works,
  // Something is wrong, but a device works.
  warning,
  // Nothing is wrong, but it may be why someone asks.
  note,
};

// What `doctor --fix` would do about a finding.
struct Repair {
  std::optional<IcdOverride> icd;
  // A file that the current generation already describes, to be made so again.
  std::string drifted;
  std::optional<IncomingBundle> bundle;
};

struct Finding {
  // docs/reference/findings.md lists them. One never changes its meaning.
  std::string id;
  Severity severity = Severity::error;
  // The file, variable or library to blame.
  std::string culprit;
  std::string message;
  // A command. Where there is a repair, the one that does the same by hand.
  std::string fix;
  // Another program's own words.
  std::string details;
  std::optional<Repair> repair;
};

}  // namespace clb
