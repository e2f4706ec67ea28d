// Runs a conda client with only those of the user's settings that recipes/host/conda-settings.txt lists.
// Others would spoil the download: with `pkgs_dirs`, for one, the client skips a package that it finds there.
#pragma once

#include <vector>

#include "os/environment.hpp"

namespace clb {

struct ClientSettings {
  Strings options;
  Environment environment;
  // Package caches that could not be hidden from the client. It does not download a package that it finds in
  // one.
  std::vector<fs::path> other_caches;
};

// Writes files into `scratch`, which must be private, since settings can hold passwords.
ClientSettings download_settings(const fs::path& client, const fs::path& scratch);

// Returns an environment for work that needs no network, and so none of the user's settings.
Environment offline_settings(const fs::path& scratch);

}  // namespace clb
