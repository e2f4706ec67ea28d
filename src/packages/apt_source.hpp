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

  struct PatchedSource {
    std::filesystem::path deb;
    // The archive of the debian/ folder, with the patches that were applied.
    std::filesystem::path packaging;
  };
  // Downloads today's revision of a binary package that holds the source. Neither file is checked against a
  // pin.
  PatchedSource download_binary(const std::string& package, const std::string& binary,
                                const std::string& suite, const std::filesystem::path& folder);

 private:
  const PrivateAptLists& lists_of(const Strings& types, const std::string& suite);

  // The lists are kept for reuse, since an index is far larger than most of the sources that it lists.
  std::map<std::string, PrivateAptLists> lists_;
};

}  // namespace clb
