// What rpm, dnf 4 and dnf 5 print in the C locale.
//
// `native` is the host's architecture. A package of another is named NAME.ARCH, as dnf names it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "packages/inventory.hpp"

namespace clb {

struct RpmPackage {
  std::string name;
  // NAME.ARCH, which means one package even where two architectures are installed.
  std::string label;
  std::string version;
  // Capabilities such as "pkgconfig(zlib)" or "llvm-devel(major) = 18". It is empty for another architecture.
  Strings provides;
};

// The query formats that parse_rpm_packages reads.
inline constexpr const char* kRpmPackageFormat = "package: %{NAME} %{ARCH} %{EVR}\n[%{PROVIDENEVRS}\n]";
inline constexpr const char* kDnfPackageFormat = "package: %{name} %{arch} %{evr}\n%{provides}\n";
std::vector<RpmPackage> parse_rpm_packages(std::string_view text, const std::string& native);
// A capability is listed both with its version and without.
Inventory inventory_of(const std::vector<RpmPackage>& packages);

// The packages in a reply to kDnfReasonFormat that were installed only as dependencies.
inline constexpr const char* kDnfReasonFormat = "reason: %{name} %{arch} %{reason}\n";
Strings parse_dnf_dependencies(std::string_view text, const std::string& native);

struct DnfTransaction {
  Strings added;
  // This includes packages that one of another name replaces.
  Strings removed;
  Strings downgraded;
};

// Parses the table that dnf shows before it asks. Returns nothing if dnf did not get that far.
std::optional<DnfTransaction> parse_dnf_transaction(std::string_view text, const std::string& native);

// Returns the lines around the first error, and the last line. The rest is left out, since a failed
// transaction goes on to list every package.
std::string dnf_error_excerpt(std::string_view text);

struct BrokenDependency {
  std::string dependant;
  // What it requires. A boolean dependency gives each of its words.
  Strings capabilities;
};

// Parses the errors of `rpm --erase --test`.
std::vector<BrokenDependency> parse_rpm_refusal(std::string_view text, const std::string& native);

}  // namespace clb
