#include "base/stored_json.hpp"

namespace clb {
namespace {

constexpr int kMaxNesting = 32;

// This scans the text itself, since with the parser's callback a list of objects takes quadratic time.
bool nests_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  bool escaped = false;
  for (const char letter : text) {
    if (in_string) {
      in_string = escaped || letter != '"';
      escaped = !escaped && letter == '\\';
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == '[' || letter == '{') {
      if (++depth > kMaxNesting) return true;
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return false;
}

void check_numbers(const Json& value, std::uint64_t largest, const std::string& origin) {
  if (value.is_structured()) {
    for (const auto& item : value) check_numbers(item, largest, origin);
  } else if (value.is_number() && (!value.is_number_unsigned() || value.get<std::uint64_t>() > largest)) {
    throw Error("{} is damaged: {} is not a whole number from 0 to {}", origin, value.dump(), largest);
  }
}

}  // namespace

std::string stored_text(Json object, int format) {
  object["format"] = format;
  try {
    return object.dump(1) + "\n";
  } catch (const Json::type_error&) {
    throw Error("cannot record a name that is not valid UTF-8").hint("rename the file or folder concerned");
  }
}

Json parse_stored_object(std::string_view text, int format, const std::string& origin,
                         std::uint64_t largest) {
  if (nests_too_deep(text)) throw Error("{} is damaged: it nests deeper than {}", origin, kMaxNesting);
  Json object = Json::parse(text);
  check_numbers(object.at("format"), kMaxCount, origin);
  const auto found = object.at("format").get<std::int64_t>();
  if (found > format) {
    throw Error("{} was written by a newer clbootstrap: it has format {}, and this one reads {}", origin,
                found, format)
        .hint("upgrade clbootstrap");
  }
  if (found < 1) throw Error("{} is damaged: there is no format {}", origin, found);
  check_numbers(object, largest, origin);
  return object;
}

Error damaged_json(const std::string& origin, const Json::exception& cause) {
  // The library's text starts with its own code in brackets.
  const std::string_view text = cause.what();
  return Error("{} is damaged: {}", origin, text.substr(text.find("] ") + 2));
}

}  // namespace clb
