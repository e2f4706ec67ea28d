// Every JSON file that we store is an object with a `format` number.
#pragma once

#include "base/error.hpp"
#include "base/json.hpp"

namespace clb {

std::string stored_text(Json object, int format);

// An int holds it, with room to count on.
inline constexpr std::uint64_t kLargestCount = 1'000'000'000;

// Refuses anything but an object of this format or an earlier one, whose numbers are whole, from 0 to
// `largest`: the library would cut any other down to its field's type without a word. `origin` is for
// messages.
Json parse_stored_object(std::string_view text, int format, const std::string& origin,
                         std::uint64_t largest = kLargestCount);
Error damaged_json(const std::string& origin, const Json::exception& cause);

template <typename Value>
Value parse_stored(std::string_view text, int format, const std::string& origin,
                   std::uint64_t largest = kLargestCount) {
  try {
    return parse_stored_object(text, format, origin, largest).get<Value>();
  } catch (const Json::exception& cause) {
    throw damaged_json(origin, cause);
  }
}

}  // namespace clb
