// What this tool's recipes would make otherwise today. Asks no package manager, so `status` can afford it.
#pragma once

#include "plan/facts.hpp"
#include "plan/options.hpp"
#include "plan/site.hpp"

namespace clb {

struct Upgrade {
  Component component;
  // As it was installed.
  TypedName typed;
  InstallOptions options;
  // "its recipe has changed"
  std::string reason;
};

// Nothing if it is up to date, comes from the distribution, or has no recipe here.
std::optional<Upgrade> upgrade_of(const Component& component, const Catalog& catalog, const Site& site,
                                  const HostFacts& facts);

// Whether it has our patches, and its release no longer does.
bool is_kept_build(const Component& component, const Catalog& catalog, const Site& site);

// Returns the reason for an upgrade that changes the version.
std::string newer_release(const Recipe& recipe, const Version& version);

}  // namespace clb
