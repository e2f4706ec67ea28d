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
// In bytes. A longer file is not read.
inline constexpr std::size_t kIcdLimit = 65536;

struct Registration {
  fs::path file;
  // Nothing if the file cannot be read.
  std::optional<std::string> bytes;
  // The library that its author meant, whether or not a loader would read it so.
  std::string library_name;
  // That library, with symlinks followed. Nothing if it is gone.
  std::optional<fs::path> library;

  // Whether the library, as named or as found, has a file name that starts so.
  bool is_runtime(const std::string& library_prefix) const;
};

Registration read_registration(const fs::path& file);
// Every name that ends in .icd, sorted.
std::vector<Registration> read_registrations(const fs::path& folder);
// The same files in the order of readdir, in which every loader opens them.
std::vector<fs::path> icd_files_as_listed(const fs::path& folder);

// "clbootstrap-NAME.icd". Beside other vendors' files it may need a number: see icd/placement.hpp.
std::string own_icd_name(const std::string& recipe_name);
// Such a name belongs to an install, in this prefix or another.
bool has_own_icd_name(const fs::path& file);
std::string icd_bytes_for(const fs::path& library);

// Fills an existing folder with links to these .icd files, so that a loader pointed at it sees only them.
void link_registrations(const fs::path& folder, const std::vector<fs::path>& files);

}  // namespace clb
