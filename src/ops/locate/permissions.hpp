// Checks that ordinary users can read an install.
#pragma once

#include "plan/install_layout.hpp"

namespace clb {

// Returns false for an install with --user, or with a vendors folder that only its owner can read.
bool is_system_wide(const InstallLayout& layout);
// Throws if the install is system-wide and a folder's mode keeps ordinary users out.
void refuse_unreadable_install(const InstallLayout& layout);

}  // namespace clb
