#include "os/temp_folder.hpp"

#include <cstdlib>

#include "os/descriptor.hpp"
#include "os/paths.hpp"

namespace clb {

TempFolder::TempFolder() : TempFolder(temporary_folder(), "clbootstrap-") {}

TempFolder::TempFolder(const fs::path& parent, std::string_view name_prefix) {
  std::string name = fs::absolute(parent / name_prefix).string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_errno("create a folder in", parent);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace clb
