// Loaders read one folder only. To show them another choice of runtimes, `env` and `run` make one in the
// cache.
#pragma once

#include "os/environment.hpp"
#include "plan/install_layout.hpp"

namespace clb {

// Returns a folder with the runtimes that `environment` points the loader at, then the system's, then ours.
fs::path merged_vendors(const InstallLayout& layout, const Environment& environment);
// Returns a folder that registers this library and no other.
fs::path vendors_with_only(const InstallLayout& layout, const std::string& library);
// Deletes all such folders that were made for this install.
void remove_merged_vendors(const InstallLayout& layout);

}  // namespace clb
