// The table in recipes/host/known-faults.toml.
#pragma once

#include "base/version.hpp"

namespace clb {

// Returns what that release of the platform gets wrong, worded to follow "This build of NAME". The text is
// empty if nothing is known.
std::string known_fault(const std::string& platform, const Version& version, bool has_our_compiler);

}  // namespace clb
