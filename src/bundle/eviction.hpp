// Deleting cached bundles while other runs use the cache. A run has a shared lock on each bundle that it has
// found or made, and only a bundle with no such lock is deleted.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace clb {

namespace fs = std::filesystem;

inline constexpr std::uint64_t kDefaultBundleCacheLimit = std::uint64_t{1} << 30U;

// Protects it until this process ends. False if it is gone.
bool hold_bundle(const fs::path& file);
void note_use_of_bundle(const fs::path& file);

// Of all recipes, least recently used first, with those that a killed run left unfinished.
std::vector<fs::path> cached_bundles(const fs::path& cache);
bool is_bundle_held(const fs::path& file);
// With the files beside it. Returns whether it went.
bool evict_bundle(const fs::path& file);

// Evicts the least recently used until the rest fit, or are all held. Returns how many went.
std::size_t limit_cached_bundles(const fs::path& cache, std::uint64_t limit);

}  // namespace clb
