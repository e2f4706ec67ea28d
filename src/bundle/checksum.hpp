// A packed bundle ends with the SHA-256 of all the bytes before, in a frame that zstd skips. The manifest's
// hashes cover the files, and this one covers the manifest and the archive's end. It is not a signature.
#pragma once

#include <filesystem>

namespace clb {

void append_checksum(const std::filesystem::path& file);
bool has_valid_checksum(const std::filesystem::path& file);

}  // namespace clb
