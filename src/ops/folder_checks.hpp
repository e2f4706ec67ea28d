#pragma once

#include "plan/install_plan.hpp"

namespace clb {

// Throws if the plan would fail later for a reason that shows now: a full disk, a noexec mount, or a path
// that a build cannot bear.
void refuse_unsuitable_folders(const InstallPlan& plan, const Site& site);

}  // namespace clb
