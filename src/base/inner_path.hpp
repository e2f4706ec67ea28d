// These check a name from an untrusted file before it is joined to a folder.
#pragma once

#include "base/text.hpp"

namespace clb {

// Whether the path is relative and normalised, and so stays below a folder. A zero byte is refused because
// the kernel would end the path there.
inline bool is_plain_inner_path(const std::string& path) {
  const Strings parts = split(path, '/');
  return !has(parts, "") && !has(parts, ".") && !has(parts, "..") && !has(path, '\0');
}

inline bool is_file_name(const std::string& name) {
  return is_plain_inner_path(name) && !has(name, '/');
}

}  // namespace clb
