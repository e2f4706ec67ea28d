// Deleting from PoCL's kernel cache while programs run.
//
// Our PoCL marks the entries that it makes, and has a shared lock on one byte of a lock file for each that it
// uses; its cache_limit.h defines that protocol. Other PoCLs give no such sign, so an entry of theirs stays
// if any process that has a PoCL loaded is older than its last use.
#pragma once

#include <ctime>
#include <optional>
#include <vector>

#include "os/descriptor.hpp"

namespace clb {

class CachedPrograms {
 public:
  // Covers each cache folder that this user's PoCL may have chosen.
  CachedPrograms();

  // Returns the programs that no process can be using, and temporary files that PoCL has left.
  std::vector<fs::path> idle() const;
  // Deletes a path that idle() returned, unless it has been used since. Returns whether it was deleted.
  bool remove(const fs::path& path) const;

  // Returns the cache folder and its parents, in which a probe may have left a temporary cache.
  std::vector<fs::path> parent_folders() const;

 private:
  bool is_older_than_any_pocl(const fs::path& path) const;
  // Returns whether the entry may be deleted. While `lock` stays open, our PoCL cannot begin to use it.
  bool claim(const fs::path& path, std::optional<Descriptor>& lock) const;

  std::vector<fs::path> folders_;
  std::time_t oldest_pocl_start_;
};

}  // namespace clb
