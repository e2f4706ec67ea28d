// Checks on names from files that we do not trust, before they are joined to a folder.
#pragma once

#include "base/text.hpp"

namespace clb {

// Names something below the folder, in the one way. The kernel would end the path at a zero byte.
inline bool is_plain_inner_path(const std::string& path) {
  const Strings parts = split(path, '/');
  return !has(parts, "") && !has(parts, ".") && !has(parts, "..") && !has(path, '\0');
}

inline bool is_file_name(const std::string& name) {
  return is_plain_inner_path(name) && !has(name, '/');
}

}  // namespace clb
