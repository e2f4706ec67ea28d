#pragma once

#include "build/builder.hpp"
#include "ops/session/session.hpp"
#include "plan/install_plan.hpp"

namespace clb {

// Downloads, installs packages, builds, and then makes one switch.
void execute_install(InstallPlan& plan, const HostFacts& facts, const BuildPolicy& policy, Session& session);

}  // namespace clb
