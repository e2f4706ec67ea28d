#pragma once

#include "base/reporter.hpp"
#include "plan/facts.hpp"
#include "plan/site.hpp"

namespace clb {

// The host's package manager. Null if we have no back end for it.
std::unique_ptr<PackageManager> host_package_manager(bool offline, Reporter& reporter);

// The result refers to all three arguments.
HostFacts gather_facts(const Site& site, PackageQueries* packages, Reporter& reporter);

}  // namespace clb
