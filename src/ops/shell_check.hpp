#pragma once

#include "base/reporter.hpp"
#include "plan/site.hpp"

namespace clb {

// Warns if a runtime that programs can use is hidden or broken in the caller's own environment.
void check_in_own_environment(const Component& component, const Generation& generation, const Site& site,
                              Reporter& reporter);

}  // namespace clb
