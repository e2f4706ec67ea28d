#pragma once

#include "base/reporter.hpp"
#include "plan/facts.hpp"
#include "plan/install_layout.hpp"

namespace clb {

// Returns the host's package manager. Returns null if we have no back end for it.
std::unique_ptr<PackageManager> host_package_manager(bool offline, Reporter& reporter);

// The result keeps references to all three arguments, so they must outlive it.
HostFacts gather_facts(const InstallLayout& layout, PackageQueries* packages, Reporter& reporter);

}  // namespace clb
