// Reading a vendors folder: the .icd files by which loaders find runtimes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

inline constexpr const char* kSystemVendorsFolder = "/etc/OpenCL/vendors";
// An .icd of more bytes than this is not read.
inline constexpr std::size_t kIcdLimit = 65536;

struct Registration {
  fs::path file;
  // It is unset if the file cannot be read.
  std::optional<std::string> bytes;
  // The library that its author meant, whether or not a loader would read it so.
  std::string library_name;
  // That library, with symlinks followed. It is unset if it is gone.
  std::optional<fs::path> library;

  // Whether the library's file name starts with `library_prefix`, before or after symlinks are followed.
  bool is_runtime(const std::string& library_prefix) const;
};

Registration read_registration(const fs::path& file);
// Reads every file whose name ends in .icd, sorted by name.
std::vector<Registration> read_registrations(const fs::path& folder);
// Returns the same files in the order of readdir, in which every loader opens them.
std::vector<fs::path> icd_files_as_listed(const fs::path& folder);

// Returns "clbootstrap-NAME.icd". Beside other vendors' files the name may need a number: see
// icd/placement.hpp.
std::string managed_icd_name(const std::string& recipe_name);
// Such a name belongs to an install, in this prefix or another.
bool has_managed_icd_name(const fs::path& file);
std::string icd_bytes_for(const fs::path& library);

// Fills an existing folder with links to these .icd files, so that a loader pointed at it sees only them.
void link_registrations(const fs::path& folder, const std::vector<fs::path>& files);

}  // namespace clb
