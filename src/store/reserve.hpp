// Disk space that an install keeps back, so that the commands which free space can write their records when
// there is none.
#pragma once

#include "store/prefix.hpp"

namespace clb {

// Reserves as much as it can. A full disk is not an error.
void fill_reserve(const Prefix& prefix);
void release_reserve(const Prefix& prefix);

}  // namespace clb
