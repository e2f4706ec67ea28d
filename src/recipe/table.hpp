// Typed reading of TOML, for this folder alone. Every complaint names the file and the line.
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
  // Refuses any key outside `known_keys`; with none given, takes all.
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
  // A relative path that stays inside its folder.
  std::string inner_path(std::string_view key) const;

  // For the rest, a missing key reads as empty.
  Strings texts(std::string_view key) const;
  Strings inner_paths(std::string_view key) const;
  // One value or a list; numbers and booleans as their text.
  Strings scalars(std::string_view key) const;
  std::map<std::string, std::string> text_map(std::string_view key) const;
  Table table(std::string_view key, const Strings& known_keys) const;
  std::vector<Table> tables(std::string_view key, const Strings& known_keys) const;

  // "FILE:LINE: PROBLEM", at the key if it is there.
  Error complaint(std::string_view key, const std::string& problem) const;

 private:
  const toml::node& required(std::string_view key) const;
  void check_inner_path(std::string_view key, const std::string& path) const;

  const toml::table* table_;
};

}  // namespace clb
