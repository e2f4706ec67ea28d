// Every JSON file that we store is an object with a `format` number.
#pragma once

#include "base/error.hpp"
#include "base/json.hpp"

namespace clb {

std::string stored_text(Json object, int format);

// Refuses anything but an object of this format. `origin` is for messages.
Json parse_stored_object(std::string_view text, int format, const std::string& origin);
Error damaged_json(const std::string& origin, const Json::exception& cause);

template <typename Value>
Value parse_stored(std::string_view text, int format, const std::string& origin) {
  try {
    return parse_stored_object(text, format, origin).get<Value>();
  } catch (const Json::exception& cause) {
    throw damaged_json(origin, cause);
  }
}

}  // namespace clb
