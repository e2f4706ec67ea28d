// Getting a release's source archive into the cache.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/reporter.hpp"
#include "base/sha256.hpp"
#include "recipe/recipe.hpp"

namespace clb {

namespace fs = std::filesystem;

struct FetchPolicy {
  bool offline = false;
  // If this is set, nothing is fetched from anywhere else.
  std::string mirror;
};

struct SourceRequest {
  const Recipe& recipe;
  const Release& release;
  // The names of the extra sources that are wanted too.
  Strings extras;
  // The pins of archives that have turned out to be of no use.
  Strings skipped;

  std::vector<Source> sources_of(const std::string& part) const;
};

// One part of a release, or an extra source.
struct SourceArchive {
  std::string part;
  // The file is named like pocl-7.1.tar.gz, which is also its name on a mirror.
  fs::path file;
  // The pin that the file matches. It is empty if the file is missing or matches none.
  std::string sha256;
  bool is_extra = false;
};

// Returns where each archive belongs in `folder`, and whether it is there.
std::vector<SourceArchive> cached_sources(const SourceRequest& request, const fs::path& folder);
// Takes each archive from `folder`, else from the mirror, else from each source in turn, Debian's first. The
// caller holds the cache's lock.
std::vector<SourceArchive> fetch_sources(const SourceRequest& request, const fs::path& folder,
                                         const FetchPolicy& policy, Reporter& reporter);
// Makes the request skip each of these archives for which a source with other bytes exists. Returns whether
// it skipped any.
bool skip_archives(const std::vector<SourceArchive>& archives, SourceRequest& request);

// Leaves `file` in place only if its hash is one of `pins`, and returns the hash. An unfinished download
// waits beside it, to be resumed.
std::string download_pinned(const std::string& url, const Strings& pins, const fs::path& file,
                            Reporter& reporter,
                            const std::function<std::string(const fs::path&)>& hash = sha256_of_file);

}  // namespace clb
