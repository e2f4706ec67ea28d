// One recipe's part of the cache folder. Anything in it can be fetched or built again.
#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "bundle/bundle.hpp"

namespace clb {

// The key tells one build from another. It is the hash of a text that is saved beside the bundle, so that
// diff can explain a cache miss.
struct CacheKey {
  Variables fields;

  // Sorted "name=value" lines.
  std::string text() const;
  std::string digest() const;
};

class Cache {
 public:
  // As root, this throws if another user can change the cache.
  Cache(fs::path root, std::string recipe_name);

  const fs::path& root() const { return root_; }
  fs::path sources() const { return root_ / "sources" / name_; }
  fs::path bundles() const { return root_ / "bundles" / name_; }
  fs::path logs() const { return root_ / "logs" / name_; }
  fs::path work() const { return root_ / "work" / name_; }
  // This lock is held while fetching, building or purging.
  fs::path lock_file() const { return work() / "lock"; }
  static constexpr const char* kBuildFolderPrefix = "build-";

  bool exists() const;
  // Returns the names of the recipes that have anything in the cache at `root`.
  static Strings names_in(const fs::path& root);

  // A bundle that is found or added is not evicted while this process lives. A damaged one is reported, and
  // counts as absent.
  std::optional<PackedBundle> find_bundle(const std::string& key, Reporter& reporter) const;
  // Returns the manifests of the readable bundles, newest first. Unlike find_bundle, it does not check the
  // bundles.
  std::vector<Manifest> bundle_manifests() const;
  PackedBundle add_bundle(const fs::path& folder, const CacheKey& key) const;

  // Deletes what a killed run left in work().
  void remove_build_folders() const;
  // Deletes only files of the kinds that we write.
  void purge(Reporter& reporter) const;

 private:
  std::vector<fs::path> folders() const { return {sources(), bundles(), logs(), work()}; }
  fs::path bundle_file(const std::string& key, const char* ending) const;

  fs::path root_;
  std::string name_;
};

}  // namespace clb
