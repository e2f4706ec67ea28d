// Names our .icd so that loaders list it after every other vendor's.
//
// No loader sorts the files by name. Each opens them in the order of readdir, which follows a hash of the
// name on ext4, and the file's age on XFS, Btrfs and tmpfs. So we try clbootstrap-NAME.icd,
// clbootstrap-NAME+1.icd and so on in the folder itself, and read the order back. A name is tried with a
// placeholder: a dangling symlink, which loaders skip. Only the folder records which name was taken.
#pragma once

#include "icd/vendors.hpp"

namespace clb {

// Whether the file has one of the names of this component.
bool is_managed_icd_of(const fs::path& file, const std::string& component);
// Returns the component's .icd in the folder, or the name without a number if it has none.
fs::path managed_icd_in(const fs::path& folder, const std::string& component);

// Returns other vendors' files that loaders open after this one, except those in `leaving`.
std::vector<fs::path> foreign_icds_after(const fs::path& file, const Strings& leaving = {});

// Returns a name for the component's .icd that is listed after all others, if any name is. An existing .icd
// is renamed to it. Otherwise a placeholder may have the name, and the caller renames the new file over that.
fs::path place_last(const fs::path& folder, const std::string& component, const Strings& leaving = {});

// Returns what an interrupted run may have left: placeholders, and half-written files with our names.
std::vector<fs::path> placement_leftovers(const fs::path& folder);

}  // namespace clb
