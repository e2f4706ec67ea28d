#include "os/temp_folder.hpp"

#include <cstdlib>

#include "os/descriptor.hpp"
#include "os/environment.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

// Under sudo, TMPDIR may still be the caller's, who could swap our folder for another.
fs::path temporary_files_folder() {
  const auto chosen = variable("TMPDIR");
  return chosen && is_safe_for_scratch(*chosen) ? *chosen : "/tmp";
}

}  // namespace

TempFolder::TempFolder() : TempFolder(temporary_files_folder(), "clbootstrap-") {}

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
