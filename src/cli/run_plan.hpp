// What `install`, `upgrade`, `use` and `import` share once they have a plan.
#pragma once

#include "cli/context.hpp"
#include "ops/install/install.hpp"

namespace clb {

OptionSpec conflict_option();
OptionSpec jobs_option();
OptionSpec license_option();
BuildPolicy build_policy(Context& context, const Arguments& arguments);

// Shows the plan, carries it out and prints the devices. Returns false for a dry run.
bool run_install_plan(Context& context, InstallPlan& plan, const HostFacts& facts,
                      const BuildPolicy& policy = {});

}  // namespace clb
