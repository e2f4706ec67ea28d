// A process holds one library of each name. A runtime that brings its own libstdc++, say, gets the system's
// instead if another runtime has loaded that first.
#pragma once

#include "doctor/check_context.hpp"

namespace clb {

struct ShadowedLibrary {
  // The runtime that comes later, and the copy that it loads when it is alone.
  const Driver* victim = nullptr;
  fs::path wanted;
  // The runtime that comes earlier, and its copy.
  const Driver* earlier = nullptr;
  fs::path loaded;
};

// `drivers` fail when loaded together in this order. Returns a library that makes them work if the later
// driver's copy of it is preloaded.
std::optional<ShadowedLibrary> find_shadowed_library(const std::vector<const Driver*>& drivers,
                                                     const ProbeOptions& options, const Experiment& works);

}  // namespace clb
