// Finds the package that owns a file.
#pragma once

#include "os/access.hpp"
#include "packages/package_manager.hpp"

namespace clb {

// The result is empty if there is no such package, or `packages` is null.
std::string package_owning(const fs::path& file, PackageQueries* packages);

}  // namespace clb
