// Tells who can read or change a file.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

namespace clb {

namespace fs = std::filesystem;

// The id of the user `nobody`, and of its group.
inline constexpr uid_t kNobody = 65534;

// The file, or a folder above it, whose mode keeps someone from reading it.
struct AccessDenial {
  fs::path path;
  // It is false if only other users are denied.
  bool denies_this_user = false;
};

// If the file does not exist yet, the folders on the way to it are checked.
std::optional<AccessDenial> find_access_denial(const fs::path& file);
// These return the number if the id has no name.
std::string name_of_user(uid_t id);
std::string name_of_group(gid_t id);
// Returns a text such as "mode 600, owner root:root".
std::string mode_and_owner(const fs::path& file);
// Whether nobody but root can change the file itself.
bool only_root_can_change(const fs::path& file);

}  // namespace clb
