// An .icd file as an editor may have saved it.
#pragma once

#include "base/text.hpp"

namespace clb {

struct IcdText {
  // The libraries that its author meant.
  Strings names;
  // What a loader trips over, such as "Windows line endings".
  Strings flaws;
};

IcdText read_icd_text(std::string_view bytes);

// In quotes, with every byte visible.
std::string visible_bytes(std::string_view bytes);

}  // namespace clb
