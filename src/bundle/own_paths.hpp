// conda-forge's binaries hold the path of their own folder, in a string with room for any.
#pragma once

#include "bundle/manifest.hpp"

namespace clb {

// Finds the strings in the file that start with the package's placeholder, and blanks them.
std::vector<OwnPath> take_out_own_paths(const fs::path& folder, const std::string& file,
                                        const std::string& placeholder);

// Makes the files in `folder` fit for `home`, where they will lie. Throws if its path is too long.
void write_own_paths(const fs::path& folder, const Manifest& manifest, const fs::path& home);
// Whether they are fit for where they lie.
bool is_at_home(const fs::path& folder, const Manifest& manifest);

// As the manifest has it.
std::string hash_of_bundle_file(const fs::path& folder, const std::string& file, const Manifest& manifest);

}  // namespace clb
