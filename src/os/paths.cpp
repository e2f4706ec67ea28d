#include "os/paths.hpp"

#include <glob.h>

#include "base/error.hpp"
#include "os/access.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {

std::vector<fs::path> usable_scratch_folders() {
  std::vector<fs::path> folders{variable("TMPDIR").value_or(""),
                                "/tmp",
                                "/var/tmp",
                                "/dev/shm",
                                variable("XDG_RUNTIME_DIR").value_or(""),
                                variable("HOME").value_or("")};
  std::erase_if(folders, [](const fs::path& folder) {
    std::error_code ignored;
    // Under sudo, TMPDIR may still be the caller's, who could swap our folder for another.
    return !folder.is_absolute() || !fs::is_directory(folder, ignored) || write_errno(folder) != 0 ||
           !is_safe_for_scratch(folder);
  });
  return folders;
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = path.empty() ? path : fs::weakly_canonical(path, error);
  return error ? path : real;
}

std::vector<fs::path> matching_paths(const Strings& patterns) {
  std::vector<fs::path> paths;
  for (const auto& pattern : patterns) {
    glob_t found{};
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
      paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  return paths;
}

bool has_space_for_kernels(const fs::path& folder) {
  return has_free_space(folder, std::uint64_t{8} << 20U);
}

fs::path temporary_folder() {
  const std::vector<fs::path> folders = usable_scratch_folders();
  return folders.empty() ? "/tmp" : *std::ranges::max_element(folders, {}, has_space_for_kernels);
}

fs::path scratch_folder() {
  std::vector<fs::path> folders = usable_scratch_folders();
  if (folders.empty()) throw Error("there is no temporary folder to write to").hint("name one in TMPDIR");
  return *std::ranges::max_element(folders, {}, [](const fs::path& folder) {
    return std::pair{has_space_for_kernels(folder), !is_on_noexec_mount(folder)};
  });
}

std::optional<fs::path> public_scratch_folder() {
  for (const auto& folder : usable_scratch_folders()) {
    if (!find_access_denial(folder) && has_space_for_kernels(folder) && !is_on_noexec_mount(folder))
      return folder;
  }
  return std::nullopt;
}

}  // namespace clb
