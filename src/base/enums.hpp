// Converts enums from and to the words that stand for them on the command line, in recipes and in JSON.
//
// An enum takes part by having a function `Strings enum_spellings(Enum)`, which lists one word for each
// enumerator, in order. The empty word stands for "not given".
#pragma once

#include <algorithm>

#include "base/text.hpp"

namespace clb {

template <typename Enum>
std::string spelling(Enum value) {
  return enum_spellings(value).at(static_cast<std::size_t>(value));
}

// Returns the first enumerator, which is the default, for a word that is not in the list.
template <typename Enum>
Enum parse_enum(std::string_view word) {
  const Strings known = enum_spellings(Enum{});
  const auto found = std::find(known.begin(), known.end(), word);
  return found == known.end() ? Enum{} : static_cast<Enum>(found - known.begin());
}

// Returns the words that a user may type.
template <typename Enum>
Strings choices_of() {
  return without(enum_spellings(Enum{}), {""});
}

}  // namespace clb
