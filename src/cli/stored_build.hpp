#pragma once

#include "bundle/manifest.hpp"
#include "store/prefix.hpp"

namespace clb {

// Returns the one build in the store that matches NAME@VERSION, an id or the start of an id. If several
// match, the error shows how to run `command` on each.
Manifest choose_stored_build(const std::string& text, const Prefix& prefix, const std::string& command);

}  // namespace clb
