// Finds the installed components that today's recipes would make differently. It asks no package manager, so
// it is quick enough for `status`.
#pragma once

#include "plan/facts.hpp"
#include "plan/install_layout.hpp"
#include "plan/options.hpp"

namespace clb {

struct Upgrade {
  Component component;
  // `typed` and `options` repeat the request that installed the component.
  TypedName typed;
  InstallOptions options;
  // A phrase such as "its recipe has changed".
  std::string reason;
};

// Returns nothing if it is up to date, comes from the distribution, or has no recipe here.
std::optional<Upgrade> upgrade_of(const Component& component, const Catalog& catalog,
                                  const InstallLayout& layout, const HostFacts& facts);

// Whether the build has our patches although its release no longer does.
bool is_earlier_patched_build(const Component& component, const Catalog& catalog,
                              const InstallLayout& layout);

// Returns the reason for an upgrade that changes the version.
std::string newer_release(const Recipe& recipe, const Version& version);

}  // namespace clb
