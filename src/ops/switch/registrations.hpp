// Making the vendors folder say what a generation says.
#pragma once

#include "base/reporter.hpp"
#include "packages/package_manager.hpp"
#include "plan/install_layout.hpp"

namespace clb {

// Adds every registration of `to` before it takes any of `from` away, so that some runtime works at every
// moment. It may be repeated, or run the other way, from any point at which it was cut off. Our files are
// put after other vendors', whether they are new or not.
// `packages` may be null; `drifted` is Switch::drifted.
void move_registrations(const InstallLayout& layout, const Generation& from, const Generation& to,
                        const Strings& drifted, PackageQueries* packages, Reporter& reporter);

}  // namespace clb
