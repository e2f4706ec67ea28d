// The changes that may need root. Each is a plain value, so it can cross to another process as an argument.
#pragma once

#include <variant>

#include "plan/cleanup.hpp"

namespace clb {

// Finishes or undoes whatever a killed run left. Every other step does so first.
struct Recover {};

struct AddPackages {
  Strings missing;
};

// Marks a runtime's packages as manually installed, so that an autoremove does not take them.
struct MarkPackagesManual {
  Strings needs;
};

using Step = std::variant<Recover, AddPackages, MarkPackagesManual, Switch, Cleanup>;

struct StepRequest {
  InstallLayout layout;
  bool offline = false;
  Step step;
  // The fingerprint of the state that the plan was made for.
  std::string fingerprint;
};

std::string step_text(const StepRequest& request);
StepRequest parse_step(const std::string& text);

}  // namespace clb
