#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace clb {

using PackageVersions = std::map<std::string, std::string>;

struct Inventory {
  // Fully installed packages.
  PackageVersions versions;
  // What they provide under other names, each with the package that does.
  std::map<std::string, std::string> providers;

  // The installed package that meets a need such as "a | b", if any does.
  std::optional<std::string> provider_of(const std::string& need) const;
  Strings providers_of(const Strings& needs) const;
  // For each need that is not met, its first alternative.
  Strings missing(const Strings& needs) const;
  // Those of the names that are installed packages.
  Strings present(const Strings& names) const;
};

}  // namespace clb
