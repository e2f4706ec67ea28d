#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clb {

using Strings = std::vector<std::string>;

std::string trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Keeps empty fields.
Strings split(std::string_view text, char separator);
// Returns the lines, trimmed, without the empty ones.
Strings lines(std::string_view text);
Strings words(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);

std::string join(const Strings& items, std::string_view separator);
// Returns "a, b and c", or "a, b and 7 more" if there are more than `limit` items.
std::string listing(const Strings& items, std::size_t limit = SIZE_MAX);
// Returns a text such as "1 package" or "2 packages".
std::string counted(std::size_t count, std::string_view noun);
std::string human_size(std::uint64_t bytes);

// Parses the whole text as a decimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);
// Parses a number of bytes. It may end in K, M or G, which are powers of 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);

// Whether it has only letters, digits and underscores, and does not start with a digit.
bool is_variable_name(std::string_view text);

// Quotes one word for a POSIX shell, if it needs quotes.
std::string shell_quote(std::string_view word);
std::string shell_command(const Strings& argv);

// Returns the candidate that `word` is probably a misspelling of.
std::optional<std::string> closest_match(std::string_view word, const Strings& candidates);

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

template <typename Item, typename Range>
void append_new(std::vector<Item>& to, const Range& items) {
  for (const auto& item : items) {
    if (!has(to, item)) to.push_back(item);
  }
}

// Returns the items of `all` that are not in `unwanted`.
Strings without(const Strings& all, const Strings& unwanted);

}  // namespace clb
