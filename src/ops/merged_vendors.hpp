// Loaders read one folder only. To show them another choice of runtimes, `env` and `run` make one in the
// cache.
#pragma once

#include "os/environment.hpp"
#include "plan/site.hpp"

namespace clb {

// A folder with the runtimes that `environment` points the loader at, then the system's, then ours.
fs::path merged_vendors(const Site& site, const Environment& environment);
// A folder that registers this library and no other.
fs::path vendors_with_only(const Site& site, const std::string& library);
// Deletes all that were made for this install.
void remove_merged_vendors(const Site& site);

}  // namespace clb
