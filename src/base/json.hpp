#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace clb {

using Json = nlohmann::json;

// Formats JSON for display. Drivers and file names may hold any bytes, and those that are not UTF-8 become
// U+FFFD.
inline std::string json_text(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clb
