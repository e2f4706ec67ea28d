// The table in recipes/host/known-faults.toml.
#pragma once

#include "base/version.hpp"

namespace clb {

// What that release of the platform gets wrong as its makers ship it, as a predicate. Empty if nothing is
// known.
std::string upstream_fault(const std::string& platform, const Version& version);

}  // namespace clb
