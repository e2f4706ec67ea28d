#pragma once

#include "build/builder.hpp"
#include "ops/session.hpp"
#include "plan/install_plan.hpp"

namespace clb {

// Packages, builds, then one switch.
void carry_out_install(InstallPlan& plan, const HostFacts& facts, const BuildPolicy& policy,
                       Session& session);

}  // namespace clb
