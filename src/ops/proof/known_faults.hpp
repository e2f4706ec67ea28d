// What an installed runtime is known to compute wrongly.
#pragma once

#include "store/prefix.hpp"

namespace clb {

struct KnownFaults {
  std::string sentence;
  // The runtime was built from source without our kernel compiler, so installing its recipe again fixes it.
  // Otherwise the user chose someone else's build.
  bool rebuild_fixes_it = false;
};

std::optional<KnownFaults> known_faults_of(const Component& component, const Prefix& prefix);

}  // namespace clb
