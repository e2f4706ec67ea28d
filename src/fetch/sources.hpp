// Getting a release's source archive into the cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/reporter.hpp"
#include "recipe/recipe.hpp"

namespace clb {

namespace fs = std::filesystem;

struct FetchPolicy {
  bool offline = false;
  // If set, the only place asked.
  std::string mirror;
};

// One part of a release.
struct SourceArchive {
  std::string part;
  // Such as pocl-6.0.tar.gz, which is also its name on a mirror.
  fs::path file;
  // Empty unless the file is there, and has one of the part's pins.
  std::string sha256;
};

// Where each part belongs in `folder`, and whether it is there.
std::vector<SourceArchive> cached_sources(const Recipe& recipe, const Release& release,
                                          const fs::path& folder);
// From `folder`, else from the mirror, else from each source in turn, Debian's first. The caller holds the
// cache's lock.
std::vector<SourceArchive> fetch_sources(const Recipe& recipe, const Release& release, const fs::path& folder,
                                         const FetchPolicy& policy, Reporter& reporter);

// Leaves `file` in place only if its hash is one of `pins`, and returns the hash. An unfinished download
// waits beside it, to be resumed.
std::string download_pinned(const std::string& url, const Strings& pins, const fs::path& file,
                            Reporter& reporter);

}  // namespace clb
