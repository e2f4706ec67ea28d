// The table in recipes/host/known-faults.toml.
#pragma once

#include "base/version.hpp"

namespace clb {

// What that release of the platform gets wrong, as a predicate. Empty if nothing is known.
std::string known_fault(const std::string& platform, const Version& version, bool has_our_compiler);

}  // namespace clb
