// What to do about other copies of the runtime that is being installed. Other vendors' are never touched.
#pragma once

#include "plan/facts.hpp"
#include "plan/install_layout.hpp"

namespace clb {

struct Conflicts {
  // One line on each other copy that is registered now: what it is, and whose.
  Strings found;
  // Files that the current generation had set aside, and that are back.
  Strings returned;
};

// Fills in the component's conflict mode and its effects. `previous` is the component that it replaces, or
// null. Throws if the install must stop.
Conflicts settle_conflicts(Component& component, const Component* previous, ConflictMode mode,
                           const InstallLayout& layout, const HostFacts& facts);

}  // namespace clb
