#pragma once

#include "plan/install_plan.hpp"

namespace clb {

// Throws now if the plan would fail later because of a full disk, a noexec mount, or a character in a path
// that breaks builds.
void refuse_unsuitable_folders(const InstallPlan& plan, const InstallLayout& layout);
void refuse_unsuitable_cache(const InstallLayout& layout, std::uint64_t bytes, bool for_toolchain);

}  // namespace clb
