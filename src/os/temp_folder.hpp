#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace clb {

// A new private folder that goes, with all in it, when this does. It is locked meanwhile, so one that a
// killed run has left can be told from one in use.
class TempFolder {
 public:
  // Under temporary_folder().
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

// Those in `parent` that this user's killed runs have left.
std::vector<fs::path> abandoned_temp_folders(const fs::path& parent);
// Returns whether it was one, and is gone.
bool remove_abandoned_temp_folder(const fs::path& folder);

}  // namespace clb
