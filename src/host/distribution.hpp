#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/version.hpp"
#include "recipe/host_data.hpp"

namespace clb {

struct Distribution {
  std::string id;
  // It is empty on a rolling release with no code name.
  std::string version;
  std::string title;
  // It is unset if we do not know its packages.
  std::optional<Family> family;
  // Its /usr comes from an image, and no package can be installed into it.
  bool image_based = false;

  // Returns a text such as "debian-12".
  std::string release() const { return version.empty() ? id : id + "-" + version; }
};

std::map<std::string, std::string> parse_os_release(std::string_view text);
Distribution distribution_from(std::string_view os_release);
Distribution detect_distribution();

Version glibc_version();

}  // namespace clb
