#include "doctor/library_search.hpp"

#include "doctor/ownership.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {

std::vector<fs::path> likely_library_folders(const CheckContext& context, const KnownRuntime* kind) {
  std::vector<fs::path> folders = matching_paths(known_runtimes().library_folders);
  if (kind != nullptr) append_new(folders, matching_paths(kind->folders));
  if (context.environment.contains("LD_LIBRARY_PATH"))
    append_new(folders, split(context.environment.at("LD_LIBRARY_PATH"), ':'));
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

bool fit_to_register(const fs::path& library, const fs::path& icd) {
  if (!only_root_can_change(nearest_existing(icd.parent_path()))) return true;
  return !find_access_denial(library) && only_root_can_change(library) &&
         only_root_can_change(library.parent_path());
}

}  // namespace clb
