#pragma once

#include "packages/package_manager.hpp"

namespace clb {

// `program` is dnf 4, or a link to dnf5.
std::unique_ptr<PackageManager> make_dnf(const fs::path& program, bool offline, Reporter& reporter);

}  // namespace clb
