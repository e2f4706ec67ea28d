// The bytes of an .icd file, as loaders read them and as an editor may have saved them.
#pragma once

#include "base/text.hpp"

namespace clb {

// Returns the first line with text in it, less any byte-order mark and surrounding space.
std::string intended_library(std::string_view icd_bytes);

// Returns the library's name that a loader takes from an .icd's bytes.
std::string name_as_read(std::string_view icd_bytes, bool by_ocl_icd);

struct IcdText {
  // The libraries that its author meant.
  Strings names;
  // The faults that make a loader fail, such as "Windows line endings".
  Strings flaws;
};

IcdText read_icd_text(std::string_view bytes);

// Returns the bytes in quotes, with unprintable ones escaped.
std::string visible_bytes(std::string_view bytes);

}  // namespace clb
