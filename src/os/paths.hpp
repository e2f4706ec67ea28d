// Finding out where things are.
#pragma once

#include <filesystem>
#include <vector>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

// Follows symlinks as far as they lead.
fs::path real_path(const fs::path& path);

// Expands each glob pattern into the existing paths, sorted.
std::vector<fs::path> matching_paths(const Strings& patterns);

// Returns the usual temporary folders that are writable and safe to use.
std::vector<fs::path> usable_scratch_folders();
bool has_space_for_kernels(const fs::path& folder);
// Returns the first of the usual temporary folders that is not full.
fs::path temporary_folder();
// Returns the first temporary folder that can hold a kernel, which is a library and so must not be on a
// noexec mount.
fs::path scratch_folder();
// Returns such a folder that other users can enter too.
std::optional<fs::path> public_scratch_folder();

}  // namespace clb
