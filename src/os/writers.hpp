// Who, besides its owner and root, can write to a file. The group's write bit does not say: the group may be
// root's own, and with an access control list the bit is only a mask over that list's entries.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>

namespace clb {

namespace fs = std::filesystem;

// Whom the group's write bit lets in, such as "the group staff". Nothing if that is root alone.
std::optional<std::string> group_writer(const fs::path& path, const struct stat& status);

}  // namespace clb
