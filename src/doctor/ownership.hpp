// Whose a file is.
#pragma once

#include "os/access.hpp"
#include "packages/package_manager.hpp"

namespace clb {

// Empty if there is no such package, or `packages` is null.
std::string package_owning(const fs::path& file, PackageQueries* packages);

}  // namespace clb
