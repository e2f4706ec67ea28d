#pragma once

#include "bundle/cache.hpp"
#include "plan/facts.hpp"
#include "recipe/catalog.hpp"

namespace clb {

// One of conda-forge's builds, settled in all that affects the bundle that is made of it.
struct ChannelSpec {
  const Recipe* recipe = nullptr;
  const ChannelRelease* release = nullptr;
  const PinnedPackages* pinned = nullptr;
  CacheKey key;

  // Throws if there is no such build for this architecture.
  static ChannelSpec choose(const Recipe& recipe, const TypedName& typed, const std::string& architecture);

  std::string label() const { return recipe->title + " " + release->version.text(); }
  std::string fetch_command() const;
  // The bundle's, as far as it is known before the packages are opened.
  Manifest outline() const;
};

// For a build from source that fails: the way that needs none, if there is one.
Strings channel_hints(const Recipe& recipe, const TypedName& typed, const HostFacts& facts);

}  // namespace clb
