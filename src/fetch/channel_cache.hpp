// The part of the cache that holds conda-forge's packages, and the tool chains made of them. All recipes
// share it. docs/reference/formats.md has the layout.
#pragma once

#include "fetch/sources.hpp"

namespace clb {

// What remains to be downloaded and unpacked of a set of pinned packages.
struct ChannelCost {
  std::size_t packages = 0;
  // This includes micromamba, if that is needed too.
  std::uint64_t download_bytes = 0;
  std::uint64_t unpacked_bytes = 0;
};

struct UnpackedToolchain {
  fs::path prefix;
  // It has a subfolder for each package.
  fs::path licenses;
};

class ChannelCache {
 public:
  // As root, this throws if another user can change the cache.
  explicit ChannelCache(const fs::path& cache);

  static bool exists_in(const fs::path& cache);

  // This lock is held while fetching, deleting, or building with a tool chain.
  fs::path lock_file() const { return folder_ / "lock"; }

  // A folder beside the lock file whose name has this prefix is scratch space of the run that holds the lock.
  static constexpr const char* kWorkFolderPrefix = "work-";
  // Deletes the scratch folders that a killed run left.
  void remove_work_folders() const;

  fs::path file_of(const PinnedPackage& package) const { return downloads() / package.file_name(); }
  // Returns the cost of the archives alone. It checks their names and sizes, but not their hashes.
  ChannelCost download_cost(const PinnedPackages& pinned) const;
  // Afterwards each package has its pinned hash. With --offline, the error suggests `online_command`.
  void download(const PinnedPackages& pinned, const FetchPolicy& policy, const std::string& online_command,
                Reporter& reporter) const;

  // Returns the cost of having the tool chain unpacked.
  ChannelCost cost_of(const PinnedPackages& pinned) const;
  // Afterwards `unpack` needs no network.
  void fetch(const PinnedPackages& pinned, const FetchPolicy& policy, Reporter& reporter) const;
  UnpackedToolchain unpack(const PinnedPackages& pinned, const FetchPolicy& policy, Reporter& reporter) const;

  std::vector<fs::path> unwanted_downloads(const std::vector<PinnedPackages>& wanted) const;
  // Returns the unpacked tool chains, which are quickly made again, and the downloads that none of `wanted`
  // needs.
  std::vector<fs::path> garbage(const std::vector<PinnedPackages>& wanted) const;
  // Takes the lock itself.
  void remove(const std::vector<fs::path>& paths, Reporter& reporter) const;

 private:
  fs::path downloads() const { return folder_ / "downloads"; }
  fs::path incoming() const { return folder_ / "incoming"; }
  fs::path home_of(const PinnedPackages& pinned) const;
  std::vector<fs::path> work_folders() const;
  std::uint64_t client_cost(const PinnedPackages& pinned) const;
  bool is_unpacked(const PinnedPackages& pinned) const;
  std::vector<PinnedPackage> drop_damaged(const PinnedPackages& pinned, Reporter& reporter) const;

  fs::path folder_;
};

}  // namespace clb
