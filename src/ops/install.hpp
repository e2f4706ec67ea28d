#pragma once

#include "build/builder.hpp"
#include "ops/session.hpp"
#include "plan/install_plan.hpp"

namespace clb {

// Throws if the plan would fail later for a reason that shows now: a full disk, a noexec mount, or a path
// that a build cannot bear.
void refuse_unsuitable_folders(const InstallPlan& plan, const Site& site);

// Packages, builds, then one switch.
void carry_out_install(InstallPlan& plan, const HostFacts& facts, const BuildPolicy& policy,
                       Session& session);

// Warns if a runtime that programs can use is hidden or broken in the caller's own environment.
void check_in_own_environment(const Component& component, const Generation& generation, const Site& site,
                              Reporter& reporter);

}  // namespace clb
