// Every runtime that --runtime can pick, whether or not it is switched on.
#pragma once

#include "packages/package_manager.hpp"
#include "plan/site.hpp"

namespace clb {

// Builds of ours are `active` or only `stored`. Other runtimes are `registered` or `set_aside`, or `active`
// if they were installed with --from distro.
enum class Standing { active, stored, registered, set_aside };
inline Strings enum_spellings(Standing /*tag*/) {
  return {"active", "stored", "registered", "set aside"};
}

struct NamedRuntime {
  // A recipe's, or that of the .icd without its ending.
  std::string name;
  // Empty where no package tells it.
  std::string version;
  // Of a build in the store.
  std::optional<Manifest> manifest;
  Standing standing = Standing::active;
  // For an .icd.
  std::string library;
  // Of one that is not in the store.
  fs::path icd;

  // What --runtime takes for this one, among `all`.
  std::string handle(const std::vector<NamedRuntime>& all) const;
  // "PoCL 7.1, from conda-forge"
  std::string description() const;
  Variables environment() const { return manifest ? manifest->runtime.environment : Variables{}; }
};

// In order of precedence: ours that are active, those in the store with the last used first, and others'.
// `packages` may be null.
std::vector<NamedRuntime> named_runtimes(const Site& site, PackageQueries* packages);

// By NAME[@VERSION][+ORIGIN], a build's id, or an .icd's file name. Throws, with the names that there are.
NamedRuntime pick_runtime(const std::string& text, const Site& site, Reporter& reporter);

}  // namespace clb
