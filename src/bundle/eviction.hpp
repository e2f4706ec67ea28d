// Deleting cached bundles while other runs use the cache. A run has a shared lock on each bundle that it has
// found or made, and only a bundle with no such lock is deleted.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace clb {

namespace fs = std::filesystem;

inline constexpr std::uint64_t kDefaultBundleCacheLimit = std::uint64_t{1} << 30U;

// Protects the bundle from eviction until this process ends. Returns false if it is already gone.
bool lock_bundle(const fs::path& file);
void note_use_of_bundle(const fs::path& file);

// Returns the bundles of all recipes, least recently used first. It includes those that a killed run left
// unfinished.
std::vector<fs::path> cached_bundles(const fs::path& cache);
bool is_bundle_locked(const fs::path& file);
// Deletes the bundle with its .key and .sha256 files. Returns whether it was deleted.
bool evict_bundle(const fs::path& file);

// Evicts the least recently used bundles until the rest fit or are all locked. Returns how many were deleted.
std::size_t limit_cached_bundles(const fs::path& cache, std::uint64_t limit);

}  // namespace clb
