// Whether ordinary users can get at an install.
#pragma once

#include "plan/site.hpp"

namespace clb {

// False for an install with --user, or with a vendors folder that only its owner can reach.
bool is_for_everyone(const Site& site);
// Throws if it is for everyone, and a folder's mode keeps them out.
void refuse_closed_site(const Site& site);

}  // namespace clb
