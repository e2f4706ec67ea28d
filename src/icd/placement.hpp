// Naming our .icd so that loaders list it after every other vendor's.
//
// No loader sorts the files by name. Each opens them in the order of readdir, which follows a hash of the
// name on ext4, and the file's age on XFS, Btrfs and tmpfs. So we try clbootstrap-NAME.icd,
// clbootstrap-NAME+1.icd and so on in the folder itself, and read the order back. A name is tried with a
// placeholder: a dangling symlink, which loaders pass over. Only the folder records which name was taken.
#pragma once

#include "icd/vendors.hpp"

namespace clb {

// Whether the file has one of the names of this component.
bool is_own_icd_of(const fs::path& file, const std::string& component);
// The component's file in the folder. If it has none, the one without a number.
fs::path own_icd_in(const fs::path& folder, const std::string& component);

// The files of others that loaders open after this one, less those that are about to go.
std::vector<fs::path> foreign_icds_after(const fs::path& file, const Strings& leaving = {});

// Where the component's file is to be: after all others, unless no name gives that. A file that it has
// already is renamed. Otherwise a placeholder may stand there, for the caller to rename the new file over.
fs::path place_last(const fs::path& folder, const std::string& component, const Strings& leaving = {});

// What a run that was cut off may have left: placeholders, and half-written files under our names.
std::vector<fs::path> placement_leftovers(const fs::path& folder);

}  // namespace clb
