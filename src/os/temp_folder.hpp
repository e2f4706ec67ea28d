#pragma once

#include <filesystem>
#include <string_view>

namespace clb {

namespace fs = std::filesystem;

// A new private folder that goes, with all in it, when this does.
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
};

}  // namespace clb
