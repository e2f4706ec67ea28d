#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "packages/apt_command.hpp"

namespace clb {

// Debian's source packages, through the host's own Debian mirror. Needs no root.
class DebianSources {
 public:
  // Downloads the package's file with this hash into an empty folder, and returns its path. Throws if the
  // host has no such mirror.
  std::filesystem::path download(const std::string& package, const std::string& suite,
                                 const std::string& sha256, const std::filesystem::path& folder);

 private:
  // An index is far larger than most of the sources that it lists.
  std::map<std::string, PrivateAptLists> lists_by_suite_;
};

}  // namespace clb
