#pragma once

#include "plan/install_plan.hpp"

namespace clb {

// Throws if the plan would fail later for a reason that shows now: a full disk, a noexec mount, or a path
// that a build cannot bear.
void refuse_unsuitable_folders(const InstallPlan& plan, const Site& site);
void refuse_unsuitable_cache(const Site& site, std::uint64_t bytes, bool for_toolchain);

}  // namespace clb
