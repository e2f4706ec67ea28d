#include "mutation.hpp"

#include "base/text.hpp"

namespace clb::fuzz {
namespace {

using namespace std::string_literals;

const Strings kAwkwardWords{// Paths, and escapes of JSON and TOML.
                            "", ".", "..", "../x", "a/../..", "/", "/etc/x", "a//b", R"(..\u0000)",
                            R"(/x\u0000.icd)", R"(a\nb)", "-o", "a;b",
                            // What editors leave.
                            " ", "\t", "\r", "\n", "\0"s, "\xEF\xBB\xBF", "\xFF\xFE", "\xC2\xA0", "\"", "'",
                            "\\", "#",
                            // What the parsers split at.
                            ":", "=", ",", "(", ")", "(none)"};
const Strings kAwkwardNumbers{
    "0",   "1",     "2",    "007",  "-1", "2147483647", "4294967297", "18446744073709551615",
    "1.5", "1e300", "true", "null", "[]", "{}"};

struct Span {
  std::size_t start;
  std::size_t size;
};

// The runs of text between the separators.
std::vector<Span> spans_between(const std::string& text, const char* separators) {
  std::vector<Span> spans;
  for (auto start = text.find_first_not_of(separators); start != std::string::npos;) {
    const auto end = std::min(text.find_first_of(separators, start), text.size());
    spans.push_back({start, end - start});
    start = text.find_first_not_of(separators, end);
  }
  return spans;
}

// Without the keys of JSON and TOML, where any change ends in the same refusal.
std::vector<Span> values_in(const std::string& text) {
  std::vector<Span> spans = spans_between(text, " \t\n\",:=[]{}");
  std::erase_if(spans, [&](const Span& span) {
    const std::string next = text.substr(span.start + span.size, 2);
    return next == "\":" || next == " =";
  });
  return spans;
}

template <typename Item>
const Item& any_of(const std::vector<Item>& items, Random& random) {
  return items[below(items.size(), random)];
}

}  // namespace

std::string mutated(std::string text, Random& random) {
  const std::vector<Span> values = values_in(text);
  if (values.empty()) return text + any_of(kAwkwardWords, random);
  const Span value = any_of(values, random);
  const Span other = any_of(values, random);
  const Span line = any_of(spans_between(text, "\n"), random);
  switch (below(10, random)) {
    case 0:
      return text.erase(line.start, line.size + 1);
    case 1:
      return text.insert(line.start, text.substr(line.start, line.size + 1));
    case 2:
      return text.replace(value.start, value.size, text.substr(other.start, other.size));
    case 3:
      return text.insert(value.start, any_of(kAwkwardWords, random));
    case 4:
      return text.insert(value.start + value.size, any_of(kAwkwardWords, random));
    default:
      const bool is_number = parse_integer(text.substr(value.start, value.size)).has_value();
      return text.replace(value.start, value.size,
                          any_of(is_number ? kAwkwardNumbers : kAwkwardWords, random));
  }
}

}  // namespace clb::fuzz
