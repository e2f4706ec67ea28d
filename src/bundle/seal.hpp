// A packed bundle ends with the SHA-256 of all that comes before, in a frame that zstd skips. The manifest
// vouches for the files; this vouches for the manifest, and for the archive's end. It is no signature.
#pragma once

#include <filesystem>

namespace clb {

void append_seal(const std::filesystem::path& file);
bool has_intact_seal(const std::filesystem::path& file);

}  // namespace clb
