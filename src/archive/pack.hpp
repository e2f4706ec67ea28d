#pragma once

#include <filesystem>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

enum class Compression { zstd, gzip };

// Writes the named files and symlinks of `folder`, in that order, as a tar archive. The bytes depend only on
// names, contents and whether a file is executable.
void pack(const fs::path& folder, const Strings& names, const fs::path& file,
          Compression compression = Compression::zstd);

}  // namespace clb
