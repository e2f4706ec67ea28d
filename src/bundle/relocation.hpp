// conda-forge's binaries hold their install prefix in strings that are padded to fit any path. These
// functions rewrite those strings.
#pragma once

#include "bundle/manifest.hpp"

namespace clb {

// Finds the strings in the file that start with the package's placeholder, and blanks them.
std::vector<EmbeddedPath> blank_embedded_paths(const fs::path& folder, const std::string& file,
                                               const std::string& placeholder);

// Writes `home`, the bundle's final folder, into the files in `folder`. Throws if that path is too long.
void relocate_bundle(const fs::path& folder, const Manifest& manifest, const fs::path& home);
// Whether the embedded paths name the folder that the bundle is in now.
bool is_relocated(const fs::path& folder, const Manifest& manifest);

// Hashes the file with its embedded paths zeroed, as the manifest's hashes were made.
std::string hash_of_bundle_file(const fs::path& folder, const std::string& file, const Manifest& manifest);

}  // namespace clb
