// install --from distro
#pragma once

#include "plan/facts.hpp"
#include "plan/site.hpp"
#include "recipe/catalog.hpp"

namespace clb {

// Fills in the component's package, version and .icd. What installing it adds is learnt when that is done.
// `previous` is the component that it replaces, or null.
void choose_package(Component& component, const Recipe& recipe, const TypedName& typed,
                    const Component* previous, const Site& site, const HostFacts& facts);

}  // namespace clb
