#pragma once

#include <filesystem>
#include <string>

namespace clb {

// Downloads the file with this hash from a Debian source package, through the host's own Debian mirror, into
// an empty folder, and returns its path. Needs no root. Throws if the host has no such mirror.
std::filesystem::path download_debian_source(const std::string& package, const std::string& suite,
                                             const std::string& sha256, const std::filesystem::path& folder);

}  // namespace clb
