#pragma once

#include "bundle/manifest.hpp"
#include "store/prefix.hpp"

namespace clb {

// The one build in the store that NAME@VERSION, an id or the start of one means. Otherwise throws, with
// the ways to run `command`.
Manifest choose_stored_build(const std::string& text, const Prefix& prefix, const std::string& command);

}  // namespace clb
