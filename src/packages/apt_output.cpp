#include "packages/apt_output.hpp"

namespace clb {

Inventory parse_dpkg_inventory(std::string_view text) {
  std::vector<Strings> rows;
  std::string native;
  for (const auto& line : split(text, '\n')) {
    Strings row = split(line, '\t');
    if (row.size() != 5 || (row[0] != "installed" && !row[0].starts_with("triggers-"))) continue;
    if (row[1] == "dpkg") native = row[2];
    rows.push_back(std::move(row));
  }
  Inventory inventory;
  for (const auto& row : rows) {
    const std::string suffix = row[2] == native || row[2] == "all" ? "" : ":" + row[2];
    inventory.versions[row[1] + suffix] = row[3];
    for (const auto& provided : split(row[4], ',')) {
      if (const Strings parts = words(provided); !parts.empty()) {
        inventory.providers.emplace(parts[0] + suffix, row[1] + suffix);
      }
    }
  }
  return inventory;
}

std::optional<std::string> parse_dpkg_owner(std::string_view text) {
  for (const auto& line : lines(text)) {
    if (line.starts_with("diversion by ") || line.starts_with("local diversion ")) continue;
    std::string owner = line.substr(0, line.find_first_of(":,"));
    if (!owner.empty() && contains(line, ": /")) return owner;
  }
  return std::nullopt;
}

PackageVersions parse_apt_policy(std::string_view text) {
  PackageVersions offers;
  std::string package;
  for (const auto& line : split(text, '\n')) {
    const Strings parts = words(line);
    if (!line.starts_with(' ') && line.ends_with(':')) package = line.substr(0, line.size() - 1);
    if (package.empty()) continue;
    if (parts.size() == 2 && parts[0] == "Candidate:" && parts[1] != "(none)") offers[package] = parts[1];
  }
  return offers;
}

Simulation parse_apt_simulation(std::string_view text) {
  Simulation simulation;
  for (const auto& line : lines(text)) {
    const Strings parts = words(line);
    if (parts.size() < 2) continue;
    if (parts[0] == "Remv" || parts[0] == "Purg") simulation.removed.push_back(parts[1]);
    // An upgrade has the old version in brackets before the new one.
    if (parts[0] == "Inst" && parts.size() > 2 && parts[2].starts_with('('))
      simulation.added.push_back(parts[1]);
  }
  return simulation;
}

std::optional<std::string> source_version_with_hash(std::string_view text, const std::string& sha256) {
  std::optional<std::string> version;
  bool has_hash = false;
  for (const auto& line : split(text, '\n')) {
    if (line.empty()) {
      version.reset();
      has_hash = false;
    }
    if (line.starts_with("Version: ")) version = trim(line.substr(line.find(' ')));
    if (line.starts_with(" " + sha256 + " ")) has_hash = true;
    if (version && has_hash) return version;
  }
  return std::nullopt;
}

}  // namespace clb
