#pragma once

#include <optional>
#include <string>

#include "recipe/catalog.hpp"
#include "store/generation.hpp"

namespace clb {

class Origin;

// NAME[@VERSION][+ORIGIN] as a person typed it, before any release is chosen.
struct TypedName {
  static TypedName parse(std::string_view text);

  std::string name;
  std::optional<Version> version;
  bool latest = false;
  // The suffix tells two builds of one version apart. This is null if there was none.
  const Origin* origin = nullptr;

  // Whether `candidate` is a version that the name allows.
  bool allows(const std::string& candidate) const;
  // These check the version and the origin, but not the name.
  bool allows(const Component& component) const;
  bool allows(const Manifest& manifest) const;
  // Returns the name in its normal spelling.
  std::string text() const;
  // Returns what followed the @.
  std::string version_text() const { return latest ? "latest" : version ? version->text() : ""; }
};

// Returns the releases that the name allows, in order of preference. The list is empty only if the recipe has
// no releases. Without `vanilla`, @latest means the latest release that needs no --vanilla.
std::vector<const Release*> candidate_releases(const Recipe& recipe, const TypedName& typed,
                                               bool vanilla = false);

// Returns the newest of conda-forge's releases that the name allows, or null.
const ChannelRelease* channel_release(const Recipe& recipe, const TypedName& typed);

}  // namespace clb
