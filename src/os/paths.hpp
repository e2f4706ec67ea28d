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

// The first of the usual temporary folders that can take a kernel, which is a library and so needs exec.
fs::path scratch_folder();

}  // namespace clb
