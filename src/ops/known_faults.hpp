// What an installed runtime is known to compute wrongly.
#pragma once

#include "store/prefix.hpp"

namespace clb {

struct KnownFaults {
  std::string sentence;
  // Built from source without our kernel compiler, so installing its recipe again mends it. Otherwise the
  // user chose another maker's build.
  bool rebuild_mends = false;
};

std::optional<KnownFaults> known_faults_of(const Component& component, const Prefix& prefix);

}  // namespace clb
