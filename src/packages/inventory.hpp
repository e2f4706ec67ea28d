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
  // Each virtual name or capability, with the package that provides it.
  std::map<std::string, std::string> providers;

  // Returns the installed package that meets a need such as "a | b", if any does.
  std::optional<std::string> provider_of(const std::string& need) const;
  Strings providers_of(const Strings& needs) const;
  // Returns the first alternative of each need that is not met.
  Strings missing(const Strings& needs) const;
  // Those of the names that are installed packages.
  Strings present(const Strings& names) const;
};

}  // namespace clb
