#include "doctor/ownership.hpp"

namespace clb {

std::string package_owning(const fs::path& file, PackageQueries* packages) {
  if (packages == nullptr || !file.is_absolute()) return "";
  if (const auto owner = packages->owner_of(file)) return *owner;
  // dpkg knows a file only by the name that its package gave, and /lib is a link to /usr/lib.
  return file.string().starts_with("/usr/lib") ? packages->owner_of(file.string().substr(4)).value_or("")
                                               : "";
}

}  // namespace clb
