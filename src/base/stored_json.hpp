// Every JSON file that we store is an object with a `format` number.
#pragma once

#include "base/error.hpp"
#include "base/json.hpp"

namespace clb {

std::string stored_text(Json object, int format);

// This fits an int, with room left for incrementing it.
inline constexpr std::uint64_t kMaxCount = 1'000'000'000;

// Throws unless the text is an object of this format or an earlier one. Its numbers must be whole and from 0
// to `largest`, since the library would silently truncate others to the field's type. `origin` names the file
// in messages.
Json parse_stored_object(std::string_view text, int format, const std::string& origin,
                         std::uint64_t largest = kMaxCount);
Error damaged_json(const std::string& origin, const Json::exception& cause);

template <typename Value>
Value parse_stored(std::string_view text, int format, const std::string& origin,
                   std::uint64_t largest = kMaxCount) {
  try {
    return parse_stored_object(text, format, origin, largest).get<Value>();
  } catch (const Json::exception& cause) {
    throw damaged_json(origin, cause);
  }
}

}  // namespace clb
