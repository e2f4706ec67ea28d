// What apt and dpkg print in the C locale.
#pragma once

#include <optional>
#include <string_view>

#include "packages/package_manager.hpp"

namespace clb {

// The --showformat that parse_dpkg_inventory reads.
inline constexpr const char* kDpkgInventoryFormat =
    "${db:Status-Status}\\t${Package}\\t${Architecture}\\t${Version}\\t${Provides}\\n";

// Packages of another architecture than dpkg's own are named NAME:ARCH, as apt names them.
Inventory parse_dpkg_inventory(std::string_view text);
// Parses the output of `dpkg-query --search FILE`.
std::optional<std::string> parse_dpkg_owner(std::string_view text);
// Parses the output of `apt-cache policy NAME...`.
PackageVersions parse_apt_policy(std::string_view text);
// Parses the output of `apt-get --simulate`. Upgrades count as neither added nor removed.
Simulation parse_apt_simulation(std::string_view text);
// Parses the output of `apt-cache showsrc`, and returns the version that has a file with this hash.
std::optional<std::string> source_version_with_hash(std::string_view text, const std::string& sha256);

}  // namespace clb
