#include "os/access.hpp"

#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/writers.hpp"

namespace clb {

std::optional<AccessDenial> find_access_denial(const fs::path& file) {
  std::optional<AccessDenial> for_others;
  std::error_code error;
  // A link's target may lie behind other folders.
  for (const fs::path& route : {file, fs::weakly_canonical(file, error)}) {
    fs::path at;
    for (const auto& part : route) {
      at /= part;
      struct stat status {};
      if (stat(at.c_str(), &status) != 0) break;
      const int needed = (S_ISDIR(status.st_mode) ? X_OK : 0) | (at == route ? R_OK : 0);
      if (access(at.c_str(), needed) != 0) return AccessDenial{at, true};
      if (!for_others && (static_cast<int>(status.st_mode) & needed) != needed) for_others = AccessDenial{at};
    }
  }
  return for_others;
}

std::string name_of_user(uid_t id) {
  const passwd* user = getpwuid(id);
  return user != nullptr ? user->pw_name : std::to_string(id);
}

std::string name_of_group(gid_t id) {
  const group* found = getgrgid(id);
  return found != nullptr ? found->gr_name : std::to_string(id);
}

std::string mode_and_owner(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "out of reach";
  return fmt::format("mode {:03o}, owner {}:{}", status.st_mode & 0777U, name_of_user(status.st_uid),
                     name_of_group(status.st_gid));
}

bool only_root_can_change(const fs::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 && status.st_uid == 0 && (status.st_mode & S_IWOTH) == 0 &&
         !group_writer(file, status);
}

}  // namespace clb
