#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

#include "base/reporter.hpp"

namespace clb {

namespace fs = std::filesystem;

struct DownloadLimits {
  int attempts = 4;
  std::chrono::milliseconds first_pause{500};
  // An attempt has failed if no byte arrives for this long.
  std::chrono::seconds stall{30};
  std::uint64_t bytes = std::uint64_t{2} << 30U;
};

// Fetches an http, https or file URL into `file`, going on from whatever the file already holds.
// After a failure it holds what did arrive.
void download(const std::string& url, const fs::path& file, Reporter& reporter,
              const DownloadLimits& limits = {});

// Returns the URL without user, password and query, for messages and logs.
std::string without_credentials(const std::string& url);

// Keeps the query, which may be the token that opens the folder.
std::string url_in_folder(const std::string& folder_url, const std::string& name);

}  // namespace clb
