#pragma once

#include <optional>

#include "base/version.hpp"

namespace clb {

// Returns the OpenCL version that the loader's development files offer. Returns nothing if pkg-config does
// not know them.
std::optional<Version> loader_development_version();

}  // namespace clb
