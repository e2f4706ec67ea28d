#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace clb {

// A new private folder that is deleted, with its contents, by the destructor. It is locked meanwhile, so that
// a killed run's folder can be told from one in use.
class TempFolder {
 public:
  // Creates the folder under temporary_folder().
  TempFolder();
  TempFolder(const fs::path& parent, std::string_view name_prefix);
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  std::optional<Descriptor> lock_;
};

// Returns the folders in `parent` that this user's killed runs have left.
std::vector<fs::path> abandoned_temp_folders(const fs::path& parent);
// Returns whether the folder was abandoned and has been deleted.
bool remove_abandoned_temp_folder(const fs::path& folder);

}  // namespace clb
