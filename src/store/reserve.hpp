// Disk space that an install keeps back, so that the commands which free space can write their records when
// there is none.
#pragma once

#include "store/prefix.hpp"

namespace clb {

// Takes what it can get.
void fill_reserve(const Prefix& prefix);
void release_reserve(const Prefix& prefix);

}  // namespace clb
