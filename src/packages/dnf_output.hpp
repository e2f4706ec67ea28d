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
  // Such as "pkgconfig(zlib)" or "llvm-devel(major) = 18". Empty for another architecture.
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
  // Also those that a package of another name replaces.
  Strings removed;
  Strings downgraded;
};

// The table that dnf shows before it asks. Nothing if it did not get that far.
std::optional<DnfTransaction> parse_dnf_transaction(std::string_view text, const std::string& native);

// The lines around the first complaint, and the last line. A failed transaction goes on to list every
// package.
std::string dnf_complaint(std::string_view text);

struct BrokenDependency {
  std::string dependant;
  // What it requires. A boolean dependency gives each of its words.
  Strings capabilities;
};

// rpm --erase --test
std::vector<BrokenDependency> parse_rpm_refusal(std::string_view text, const std::string& native);

}  // namespace clb
