// A process holds one library of each name. A runtime that brings its own libstdc++, say, gets the system's
// instead if another runtime has loaded that first.
#pragma once

#include "doctor/examination.hpp"

namespace clb {

struct ShadowedLibrary {
  // The runtime that comes later, and the copy that it loads when it is alone.
  const Driver* victim = nullptr;
  fs::path wanted;
  // The runtime that comes earlier, and its copy.
  const Driver* earlier = nullptr;
  fs::path loaded;
};

// `drivers` fail together, in this order. Returns the library of which the later one's copy, if it is
// preloaded, makes them work.
std::optional<ShadowedLibrary> find_shadowed_library(const std::vector<const Driver*>& drivers,
                                                     const ProbeOptions& options, const Experiment& works);

}  // namespace clb
