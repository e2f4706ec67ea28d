// Finding out where things are.
#pragma once

#include <filesystem>
#include <vector>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

// With symlinks followed as far as they lead.
fs::path real_path(const fs::path& path);

// What exists of a path with wildcards, sorted.
std::vector<fs::path> matching_paths(const Strings& patterns);

// The usual temporary folders that we can write to, and that are safe to.
std::vector<fs::path> usable_scratch_folders();
bool has_room_for_kernels(const fs::path& folder);
// The first of the usual temporary folders that is not full.
fs::path temporary_folder();
// The first that can take a kernel, which is a library and so needs exec.
fs::path scratch_folder();
// One that other users can reach too.
std::optional<fs::path> public_scratch_folder();

}  // namespace clb
