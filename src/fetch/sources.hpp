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
  // If set, the only place asked.
  std::string mirror;
};

struct SourceRequest {
  const Recipe& recipe;
  const Release& release;
  // The names of the extra sources that are wanted too.
  Strings extras;
  // The pins of archives that have turned out to be of no use.
  Strings passed_over;

  std::vector<Source> sources_of(const std::string& part) const;
};

// One part of a release, or an extra source.
struct SourceArchive {
  std::string part;
  // Such as pocl-7.1.tar.gz, which is also its name on a mirror.
  fs::path file;
  // The pin that it has. Empty unless the file is there, and has one.
  std::string sha256;
  bool is_extra = false;
};

// Where each belongs in `folder`, and whether it is there.
std::vector<SourceArchive> cached_sources(const SourceRequest& request, const fs::path& folder);
// From `folder`, else from the mirror, else from each source in turn, Debian's first. The caller holds the
// cache's lock.
std::vector<SourceArchive> fetch_sources(const SourceRequest& request, const fs::path& folder,
                                         const FetchPolicy& policy, Reporter& reporter);
// Has the request pass over each part's archive where another source has other bytes. Returns whether any
// has.
bool pass_over(const std::vector<SourceArchive>& archives, SourceRequest& request);

// Leaves `file` in place only if its hash is one of `pins`, and returns the hash. An unfinished download
// waits beside it, to be resumed.
std::string download_pinned(const std::string& url, const Strings& pins, const fs::path& file,
                            Reporter& reporter,
                            const std::function<std::string(const fs::path&)>& hash = sha256_of_file);

}  // namespace clb
