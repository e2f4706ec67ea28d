#pragma once

#include <filesystem>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

// Writes the named files and symlinks of `folder`, in that order, as a .tar.zst. The bytes depend only on
// names, contents and whether a file is executable.
void pack(const fs::path& folder, const Strings& names, const fs::path& file);

}  // namespace clb
