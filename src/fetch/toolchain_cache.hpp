// The pinned tool chains' part of the cache, which all recipes share. docs/formats.md has the layout.
#pragma once

#include "fetch/sources.hpp"

namespace clb {

// What a pinned tool chain still costs.
struct ToolchainCost {
  std::size_t packages = 0;
  // With micromamba, if that is needed too.
  std::uint64_t download_bytes = 0;
  std::uint64_t unpacked_bytes = 0;
};

struct UnpackedToolchain {
  fs::path prefix;
  // Has a folder for each package.
  fs::path licenses;
};

class ToolchainCache {
 public:
  // Root refuses one that another user can change.
  explicit ToolchainCache(const fs::path& cache);

  static bool exists_in(const fs::path& cache);

  // Held while fetching, deleting, or building with one.
  fs::path lock_file() const { return folder_ / "lock"; }

  // By the files' names and sizes alone.
  ToolchainCost cost_of(const PinnedToolchain& pinned) const;
  // Afterwards `unpack` needs no network.
  void fetch(const PinnedToolchain& pinned, const FetchPolicy& policy, Reporter& reporter) const;
  UnpackedToolchain unpack(const PinnedToolchain& pinned, const FetchPolicy& policy,
                           Reporter& reporter) const;

  // The unpacked tool chains, which are quickly made again, and the downloads that none of `wanted` needs.
  std::vector<fs::path> garbage(const std::vector<PinnedToolchain>& wanted) const;
  // Takes the lock itself.
  void remove(const std::vector<fs::path>& paths, Reporter& reporter) const;

 private:
  fs::path downloads() const { return folder_ / "downloads"; }
  fs::path incoming() const { return folder_ / "incoming"; }
  fs::path home_of(const PinnedToolchain& pinned) const;
  bool is_unpacked(const PinnedToolchain& pinned) const;
  std::vector<PinnedPackage> drop_damaged(const PinnedToolchain& pinned, Reporter& reporter) const;

  fs::path folder_;
};

}  // namespace clb
