// Who, besides its owner and root, can write to a file. The group's write bit does not say: the group may be
// root's own, and with an access control list the bit is only a mask over that list's entries.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>

namespace clb {

namespace fs = std::filesystem;

// Returns who may write through the group's write bit, such as "the group staff". Returns nothing if that is
// only root.
std::optional<std::string> group_writer(const fs::path& path, const struct stat& status);

}  // namespace clb
