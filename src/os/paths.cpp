#include "os/paths.hpp"

#include <glob.h>

#include "base/error.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {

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

fs::path scratch_folder() {
  std::optional<fs::path> writable;
  for (fs::path folder : Strings{variable("TMPDIR").value_or(""), "/tmp", "/var/tmp", "/dev/shm",
                                 variable("XDG_RUNTIME_DIR").value_or(""), variable("HOME").value_or("")}) {
    std::error_code ignored;
    if (!folder.is_absolute() || !fs::is_directory(folder, ignored) || write_obstacle(folder) != 0) continue;
    if (!is_safe_for_scratch(folder)) continue;
    if (!is_on_noexec_mount(folder)) return folder;
    if (!writable) writable = folder;
  }
  if (!writable) throw Error("there is no temporary folder to write to").hint("name one in TMPDIR");
  return *writable;
}

}  // namespace clb
