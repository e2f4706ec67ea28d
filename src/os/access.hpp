// Who can reach a file.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

namespace clb {

namespace fs = std::filesystem;

// The user and the group that own nothing.
inline constexpr uid_t kNobody = 65534;

// The file, or a folder above it, whose mode keeps someone from reading it.
struct Barrier {
  fs::path path;
  // Otherwise only other users.
  bool stops_us = false;
};

// Of a file that does not exist yet, the way to it counts.
std::optional<Barrier> barrier_to(const fs::path& file);
// The number, for one that has no name.
std::string name_of_user(uid_t id);
std::string name_of_group(gid_t id);
// "mode 600, owner root:root"
std::string mode_and_owner(const fs::path& file);
// Whether nobody but root can change the file itself.
bool only_root_can_change(const fs::path& file);

}  // namespace clb
