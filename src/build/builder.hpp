#pragma once

#include "bundle/eviction.hpp"
#include "fetch/sources.hpp"
#include "plan/build_spec.hpp"

namespace clb {

struct BuildPolicy {
  FetchPolicy fetch;
  // The default is as many as cores and memory allow.
  std::optional<unsigned> jobs;
  bool keep_paths = false;
  // This limits the total bytes of the cached bundles of all recipes.
  std::uint64_t cache_limit = kDefaultBundleCacheLimit;
};

// Fetches and builds, and leaves the bundle and the log in the cache. Nothing else remains, whatever happens.
// The build sees `kits`, which are bundles, packed or not, as `run` would show them.
PackedBundle build_bundle(const BuildSpec& spec, const HostFacts& facts, const Cache& cache,
                          const BuildPolicy& policy, const std::vector<fs::path>& kits, Reporter& reporter);

}  // namespace clb
