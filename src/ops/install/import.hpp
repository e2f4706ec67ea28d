// Taking in a bundle from elsewhere. Nothing here changes the install.
#pragma once

#include "base/reporter.hpp"
#include "plan/facts.hpp"

namespace clb {

struct BundleSource {
  // A path or a URL.
  std::string location;
  std::optional<std::string> sha256;
  bool offline = false;

  bool is_url() const { return contains(location, "://"); }
  // Returns the location without any password, for messages and records.
  std::string shown() const;
};

// Throws unless the bundle is whole, and is what its manifest says. A download stays in `scratch`.
PackedBundle receive_bundle(const BundleSource& source, const fs::path& scratch, Reporter& reporter);

// Call this when no package may be installed. It throws, naming each library and program that the bundle
// needs and the machine lacks. A --user install can bring its own loader.
void refuse_missing_needs(const Manifest& manifest, const Generation& active, const HostFacts& facts,
                          bool user_scope);

}  // namespace clb
