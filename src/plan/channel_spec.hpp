#pragma once

#include "bundle/cache.hpp"
#include "plan/facts.hpp"
#include "recipe/catalog.hpp"

namespace clb {

// Specifies one of conda-forge's builds, with everything that affects the bundle that is made of it.
struct ChannelSpec {
  const Recipe* recipe = nullptr;
  const ChannelRelease* release = nullptr;
  const PinnedPackages* pinned = nullptr;
  CacheKey key;

  // Throws if there is no such build for this architecture.
  static ChannelSpec choose(const Recipe& recipe, const TypedName& typed, const std::string& architecture);

  std::string label() const { return recipe->title + " " + release->version.text(); }
  std::string fetch_command() const;
  // Returns the bundle's manifest, as far as it is known before the packages are opened.
  Manifest partial_manifest() const;
};

// Returns a hint for a failed source build that names conda-forge's build of the same release, if there is
// one.
Strings channel_hints(const Recipe& recipe, const TypedName& typed, const HostFacts& facts);

}  // namespace clb
