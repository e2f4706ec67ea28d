#pragma once

#include "base/text.hpp"

namespace clb {

inline std::string fish_quote(const std::string& word) {
  return "'" + replace_all(replace_all(word, "\\", "\\\\"), "'", "\\'") + "'";
}

}  // namespace clb
