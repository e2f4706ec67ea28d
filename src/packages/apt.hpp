#pragma once

#include "packages/package_manager.hpp"

namespace clb {

std::unique_ptr<PackageManager> make_apt(bool offline, Reporter& reporter);

}  // namespace clb
