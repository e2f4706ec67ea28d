#include "base/text.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <numeric>
#include <set>

namespace clb {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\f\v";

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substituted = diagonal + (letter == right[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({substituted, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string trim(std::string_view text) {
  const auto first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(kSpaces) - first + 1));
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return done == 0 ? std::move(text) : std::move(result.append(text, done));
}

Strings split(std::string_view text, char separator) {
  Strings fields;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    fields.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  fields.emplace_back(text);
  return fields;
}

Strings lines(std::string_view text) {
  Strings result;
  for (const auto& field : split(text, '\n')) {
    if (auto line = trim(field); !line.empty()) result.push_back(std::move(line));
  }
  return result;
}

Strings words(std::string_view text) {
  Strings result;
  for (auto start = text.find_first_not_of(kSpaces); start != std::string_view::npos;) {
    const auto end = text.find_first_of(kSpaces, start);
    result.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSpaces, end);
  }
  return result;
}

std::string last_lines(std::string_view text, std::size_t count) {
  Strings all = lines(text);
  if (all.size() > count) all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(count));
  return join(all, "\n");
}

std::string join(const Strings& items, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) result += separator;
    result += items[i];
  }
  return result;
}

std::string listing(const Strings& items, std::size_t limit) {
  if (items.size() < 2) return join(items, "");
  const std::size_t named = std::min(limit, items.size() - 1);
  const std::size_t rest = items.size() - named;
  return fmt::format("{} and {}",
                     join({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(named)}, ", "),
                     rest == 1 ? items.back() : fmt::format("{} more", rest));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string human_size(std::uint64_t bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024) return counted(bytes, "byte");
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, size < 10 ? 1 : 0, kUnits.at(unit));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const std::string size = lowercase(trim(text));
  const std::size_t unit = size.empty() ? std::string_view::npos : std::string_view("kmg").find(size.back());
  const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
  const auto number = parse_integer(size.substr(0, size.size() - (shift == 0 ? 0 : 1)));
  if (!number || *number < 0 || *number > INT64_MAX >> shift) return std::nullopt;
  return static_cast<std::uint64_t>(*number) << shift;
}

bool is_variable_name(std::string_view text) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !text.empty() && !parse_integer(text.substr(0, 1)) && std::all_of(text.begin(), text.end(), allowed);
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("_-+=.,/:@", {&letter, 1});
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  return "'" + replace_all(std::string(word), "'", R"('\'')") + "'";
}

std::string shell_command(const Strings& argv) {
  Strings quoted;
  for (const auto& word : argv) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

std::optional<std::string> closest_match(std::string_view word, const Strings& candidates) {
  std::optional<std::string> best;
  std::size_t best_distance = 3;
  for (const auto& candidate : candidates) {
    const auto distance = edit_distance(lowercase(word), lowercase(candidate));
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best;
}

Strings without(const Strings& all, const Strings& unwanted) {
  const std::set<std::string_view> dropped(unwanted.begin(), unwanted.end());
  Strings result = all;
  std::erase_if(result, [&](const auto& item) { return dropped.contains(item); });
  return result;
}

}  // namespace clb
