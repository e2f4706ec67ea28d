#pragma once

#include "base/reporter.hpp"
#include "plan/install_layout.hpp"

namespace clb {

// Warns if a runtime that programs can use is hidden or broken in the caller's own environment.
void check_in_caller_environment(const Component& component, const Generation& generation,
                                 const InstallLayout& layout, Reporter& reporter);

}  // namespace clb
