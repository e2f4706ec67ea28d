// Finds every runtime that --runtime can pick, whether or not it is registered.
#pragma once

#include "packages/package_manager.hpp"
#include "plan/install_layout.hpp"

namespace clb {

// Builds of ours are `active` or only `stored`. Other runtimes are `registered` or `set_aside`, or `active`
// if they were installed with --from distro.
enum class RuntimeStatus { active, stored, registered, set_aside };
inline Strings enum_spellings(RuntimeStatus /*tag*/) {
  return {"active", "stored", "registered", "set aside"};
}

struct NamedRuntime {
  // The recipe's name, or the .icd's name without its extension.
  std::string name;
  // It is empty where no package tells it.
  std::string version;
  // It is set for a build in the store.
  std::optional<Manifest> manifest;
  RuntimeStatus status = RuntimeStatus::active;
  // The library's name as an .icd would give it.
  std::string library;
  // It is set for a runtime that is not in the store.
  fs::path icd;

  // Returns the word by which --runtime picks this runtime from `all`.
  std::string handle(const std::vector<NamedRuntime>& all) const;
  // Returns a text such as "PoCL 7.1, from conda-forge".
  std::string description() const;
  Variables environment() const { return manifest ? manifest->runtime.environment : Variables{}; }
};

// Returns them in order of precedence: our active ones, the rest of the store with the last used first, and
// other vendors'. `packages` may be null.
std::vector<NamedRuntime> named_runtimes(const InstallLayout& layout, PackageQueries* packages);

// Finds a runtime by NAME[@VERSION][+ORIGIN], a build's id, or an .icd's file name. If none matches, the
// error lists the valid names.
NamedRuntime pick_runtime(const std::string& text, const InstallLayout& layout, Reporter& reporter);

}  // namespace clb
