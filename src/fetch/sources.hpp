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

struct SourceArchive {
  fs::path file;
  std::string sha256;
};

// "pocl-6.0.tar.gz": its name in the cache, and on a mirror.
std::string source_file_name(const Recipe& recipe, const Release& release);

// Only if its hash is one of the release's pins.
std::optional<SourceArchive> cached_source(const Recipe& recipe, const Release& release,
                                           const fs::path& folder);

// From `folder`, else from the mirror, else from each source in turn, Debian's first. The caller holds the
// cache's lock.
SourceArchive fetch_source(const Recipe& recipe, const Release& release, const fs::path& folder,
                           const FetchPolicy& policy, Reporter& reporter);

// Leaves `file` in place only if its hash is one of `pins`, and returns the hash. An unfinished download
// waits beside it, to be resumed.
std::string download_pinned(const std::string& url, const Strings& pins, const fs::path& file,
                            Reporter& reporter);

}  // namespace clb
