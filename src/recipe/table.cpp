#include "recipe/table.hpp"

#include <filesystem>

#include "base/sha256.hpp"

namespace clb {
namespace {

constexpr int kRecipeFormat = 2;
constexpr int kMaxValueDepth = 16;
constexpr int kMaxValues = 10'000;
constexpr std::ptrdiff_t kMaxDotsPerLine = 100;

Error error_at_region(const toml::source_region& where, std::string_view problem) {
  return Error("{}:{}: {}", where.path ? *where.path : "recipe", std::max(where.begin.line, 1U), problem);
}

// toml++ limits the nesting of brackets but not of dotted keys, and recurses over both. A key cannot span
// lines, so this limits the dots on a line.
void refuse_endless_keys(const Strings& file_lines, const std::string& file) {
  for (std::size_t i = 0; i < file_lines.size(); ++i) {
    if (std::ranges::count(file_lines[i], '.') <= kMaxDotsPerLine) continue;
    throw Error("{}:{}: the line is over the limit of {} dots", file, i + 1, kMaxDotsPerLine)
        .hint("put the items of a long list on several lines");
  }
}

// Returns the corrected line for `key = word`, where the word has no quotes or has typographic ones.
std::optional<std::string> line_with_quotes(const Strings& file_lines, const toml::source_region& where) {
  if (where.begin.line == 0 || where.begin.line > file_lines.size()) return std::nullopt;
  const Strings sides = split(split(file_lines[where.begin.line - 1], '#').front(), '=');
  if (sides.size() != 2) return std::nullopt;
  std::string value = trim(sides[1]);
  for (const char* quote : {"“", "”", "„", "‘", "’"}) value = replace_all(value, quote, "");
  if (value.empty() || value.find_first_of("\"'[]{}\\") != std::string::npos) return std::nullopt;
  return fmt::format("{} = \"{}\"", trim(sides[0]), value);
}

void check_values(const toml::node& node, int depth, int& count, const Strings& file_lines) {
  if (depth > kMaxValueDepth)
    throw error_at_region(node.source(),
                          fmt::format("this nests deeper than the limit of {}", kMaxValueDepth));
  if (++count > kMaxValues)
    throw error_at_region(node.source(), fmt::format("the file is over the limit of {} values", kMaxValues));
  if (const auto* list = node.as_array()) {
    for (const auto& item : *list) check_values(item, depth + 1, count, file_lines);
  } else if (const auto* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      // This is checked here, where the source text is available, since version 6.10 would be read as the
      // number 6.1.
      if (value.is_floating_point() && contains(key.str(), "version")) {
        const auto meant = line_with_quotes(file_lines, value.source());
        throw error_at_region(value.source(), fmt::format("`{}` must be text in quotes", key.str()))
            .hint("{}", meant ? "write " + *meant : "put the number in double quotes");
      }
      check_values(value, depth + 1, count, file_lines);
    }
  }
}

}  // namespace

toml::table parse_document(std::string_view text, const std::string& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw Error("{}:1: the file is in UTF-16", file).hint("save it as UTF-8");
  if (has(text, '\r') && !has(text, '\n'))
    throw Error("{}:1: the lines end in CR alone", file).hint("save it with LF or CRLF line ends");
  const Strings file_lines = split(without_byte_order_mark(text), '\n');
  refuse_endless_keys(file_lines, file);
  toml::table document;
  try {
    document = toml::parse(text, std::string_view(file));
  } catch (const toml::parse_error& error) {
    Error failure = error_at_region(error.source(), error.description());
    const auto meant = line_with_quotes(file_lines, error.source());
    if (meant && !contains(error.description(), "key-value pair"))
      failure.hints.push_back("if it is text, write " + *meant);
    throw std::move(failure);
  }
  int count = 0;
  check_values(document, 0, count, file_lines);
  const Table top(document, {});
  if (!top.contains("format")) {
    throw top.error_at("format", "`format` is missing")
        .hint("start the file with: format = {}", kRecipeFormat);
  }
  if (const int format = top.integer("format"); format < 1 || format > kRecipeFormat) {
    throw top.error_at("format", fmt::format("format {} is not one that this clbootstrap reads", format))
        .hint("it reads formats 1 to {}; a later format needs a newer clbootstrap", kRecipeFormat);
  }
  return document;
}

Table::Table(const toml::table& table, const Strings& known_keys) : table_(&table) {
  if (known_keys.empty()) return;
  for (const auto& key : keys()) {
    if (has(known_keys, key)) continue;
    Error error = error_at(key, fmt::format("unknown key `{}`", key));
    if (const auto meant = closest_match(key, known_keys))
      throw std::move(error).hint("did you mean `{}`?", *meant);
    throw std::move(error).hint("the keys here are {}", listing(known_keys));
  }
}

Strings Table::keys() const {
  Strings names;
  for (const auto& entry : *table_) names.emplace_back(entry.first.str());
  return names;
}

Error Table::error_at(std::string_view key, const std::string& problem) const {
  const toml::node* node = table_->get(key);
  return error_at_region(node != nullptr ? node->source() : table_->source(), problem);
}

const toml::node& Table::required(std::string_view key) const {
  const toml::node* node = table_->get(key);
  if (node == nullptr) throw error_at(key, fmt::format("`{}` is missing", key));
  return *node;
}

std::string Table::text(std::string_view key) const {
  const toml::node& node = required(key);
  if (const auto* value = node.as_string()) return trim(value->get());
  Error error = error_at(key, fmt::format("`{}` must be text in quotes", key));
  if (node.is_floating_point()) throw std::move(error).hint("put the number in double quotes");
  if (const auto* flag = node.as_boolean())
    throw std::move(error).hint("write {} = \"{}\"", key, flag->get());
  if (const auto* number = node.as_integer())
    throw std::move(error).hint("write {} = \"{}\"", key, number->get());
  throw std::move(error);
}

std::string Table::text_or(std::string_view key, const std::string& fallback) const {
  return contains(key) ? text(key) : fallback;
}

int Table::integer(std::string_view key) const {
  const auto* value = required(key).as_integer();
  if (value == nullptr || value->get() < 0 || value->get() > 1'000'000) {
    throw error_at(key, fmt::format("`{}` must be a whole number from 0 to 1000000, without quotes", key));
  }
  return static_cast<int>(value->get());
}

std::uint64_t Table::byte_count(std::string_view key) const {
  const auto* value = required(key).as_integer();
  if (value == nullptr || value->get() < 0 || value->get() > std::int64_t{1} << 40U)
    throw error_at(key, fmt::format("`{}` must be a number of bytes up to 1 TiB, without quotes", key));
  return static_cast<std::uint64_t>(value->get());
}

std::string Table::sha256(std::string_view key) const {
  const auto digest = parse_sha256(text(key));
  if (!digest) throw error_at(key, fmt::format("`{}` must be 64 hexadecimal digits", key));
  return *digest;
}

bool Table::flag(std::string_view key) const {
  if (!contains(key)) return false;
  const auto* value = required(key).as_boolean();
  if (value == nullptr) throw error_at(key, fmt::format("`{}` must be true or false, without quotes", key));
  return value->get();
}

Version Table::version(std::string_view key) const {
  const auto parsed = Version::parse(text(key));
  if (!parsed) throw error_at(key, fmt::format("`{}` must be numbers and dots, such as \"6.0\"", key));
  return *parsed;
}

void Table::check_inner_path(std::string_view key, const std::string& path) const {
  if (has(path, '\0')) throw error_at(key, fmt::format("`{}` has a zero byte in a path", key));
  if (path.empty() || path.starts_with('/') || has(split(path, '/'), "..") ||
      std::filesystem::path(path).lexically_normal() == ".") {
    throw error_at(key, fmt::format("`{}` must be a relative path without `..`, not \"{}\"", key, path));
  }
}

std::string Table::inner_path(std::string_view key) const {
  std::string path = text(key);
  check_inner_path(key, path);
  return path;
}

Strings Table::texts(std::string_view key) const {
  if (!contains(key)) return {};
  const auto* list = required(key).as_array();
  if (list == nullptr || !(list->empty() || list->is_homogeneous(toml::node_type::string))) {
    throw error_at(key, fmt::format("`{}` must be a list of texts, such as [\"a\", \"b\"]", key));
  }
  return scalars(key);
}

Strings Table::inner_paths(std::string_view key) const {
  Strings paths = texts(key);
  for (const auto& path : paths) check_inner_path(key, path);
  return paths;
}

Strings Table::scalars(std::string_view key) const {
  const auto as_text = [&](const toml::node& node) -> std::string {
    if (const auto* value = node.as_string()) return trim(value->get());
    if (const auto* value = node.as_integer()) return std::to_string(value->get());
    if (const auto* value = node.as_boolean()) return value->get() ? "true" : "false";
    throw error_at(key, fmt::format("`{}` must be text in quotes, a whole number, true or false", key));
  };
  if (!contains(key)) return {};
  const auto* list = required(key).as_array();
  if (list == nullptr) return {as_text(required(key))};
  Strings values;
  for (const auto& node : *list) values.push_back(as_text(node));
  return values;
}

std::map<std::string, std::string> Table::text_map(std::string_view key) const {
  const Table entries = table(key, {});
  std::map<std::string, std::string> values;
  for (const auto& name : entries.keys()) values[name] = entries.text(name);
  return values;
}

Table Table::table(std::string_view key, const Strings& known_keys) const {
  static const toml::table empty;
  if (!contains(key)) return {empty, known_keys};
  const auto* inner = required(key).as_table();
  if (inner == nullptr) throw error_at(key, fmt::format("`{}` must be a table", key));
  return {*inner, known_keys};
}

std::vector<Table> Table::tables(std::string_view key, const Strings& known_keys) const {
  if (!contains(key)) return {};
  const auto* list = required(key).as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
    throw error_at(key, fmt::format("`{}` must be a list of tables, each under double brackets", key));
  }
  std::vector<Table> result;
  for (const auto& node : *list) result.emplace_back(*node.as_table(), known_keys);
  return result;
}

}  // namespace clb
