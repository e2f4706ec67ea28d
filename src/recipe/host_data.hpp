// The tables in recipes/host/.
#pragma once

#include <string>
#include <vector>

#include "base/enums.hpp"
#include "base/text.hpp"

namespace clb {

struct LoaderPackage {
  std::string package;
  Strings development;
};

// The commands and packages that `doctor` names in its advice.
struct Remedies {
  std::string reinstall;
  std::string find_provider;
  Strings kernel_link_packages;
};

enum class PackageManagerKind { unknown, apt, dnf };
inline Strings enum_spellings(PackageManagerKind /*tag*/) {
  return {"", "apt", "dnf"};
}

struct Family {
  std::string name;
  Strings ids;
  PackageManagerKind manager = PackageManagerKind::unknown;
  bool static_llvm = false;
  // In these, {llvm} stands for the major version.
  Strings llvm_packages;
  Strings llvm_licenses;
  std::vector<LoaderPackage> loaders;
  Remedies remedies;
};

struct FallbackCpu {
  std::string name;
  Strings features;
};

struct Architecture {
  std::string name;
  std::string llvm_target;
  // The best comes first.
  std::vector<FallbackCpu> cpus;
};

const std::vector<Family>& known_families();
// For an architecture that is not in the table, only the name is set.
Architecture architecture_named(const std::string& name);

}  // namespace clb
