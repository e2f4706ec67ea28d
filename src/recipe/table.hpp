// Reads TOML values with their types checked. Every error names the file and the line. Only recipe/ may
// include this header.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace clb {

// Also checks the `format` key that every one of our TOML files has.
toml::table parse_document(std::string_view text, const std::string& file);

class Table {
 public:
  // Throws on any key outside `known_keys`. An empty list allows all keys.
  Table(const toml::table& table, const Strings& known_keys);

  bool contains(std::string_view key) const { return table_->contains(key); }
  Strings keys() const;

  std::string text(std::string_view key) const;
  std::string text_or(std::string_view key, const std::string& fallback) const;
  int integer(std::string_view key) const;
  std::uint64_t byte_count(std::string_view key) const;
  std::string sha256(std::string_view key) const;
  bool flag(std::string_view key) const;
  Version version(std::string_view key) const;
  // Reads a relative path that stays inside its folder.
  std::string inner_path(std::string_view key) const;

  // In the functions from here on, a missing key reads as empty.
  Strings texts(std::string_view key) const;
  Strings inner_paths(std::string_view key) const;
  // Reads one value or a list. Numbers and booleans are returned as text.
  Strings scalars(std::string_view key) const;
  std::map<std::string, std::string> text_map(std::string_view key) const;
  Table table(std::string_view key, const Strings& known_keys) const;
  std::vector<Table> tables(std::string_view key, const Strings& known_keys) const;

  // Returns the error "FILE:LINE: PROBLEM", with the key's line if the key is there.
  Error error_at(std::string_view key, const std::string& problem) const;

 private:
  const toml::node& required(std::string_view key) const;
  void check_inner_path(std::string_view key, const std::string& path) const;

  const toml::table* table_;
};

}  // namespace clb
