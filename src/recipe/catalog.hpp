#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "recipe/recipe.hpp"

namespace clb {

// Every recipe: the embedded ones, extended or replaced by those in the user's folder.
class Catalog {
 public:
  // Called with each file of the user's before it is read; it may throw.
  using FileCheck = std::function<void(const std::filesystem::path&)>;

  // `user_folder` may be empty.
  explicit Catalog(const std::filesystem::path& user_folder, const FileCheck& check = {});

  const std::map<std::string, Recipe>& recipes() const { return recipes_; }
  // Throws, with the names that do exist.
  const Recipe& find(const std::string& name) const;

 private:
  std::map<std::string, Recipe> recipes_;
};

// NAME[@VERSION][+ORIGIN] as a person typed it, before any release is chosen.
struct TypedName {
  static TypedName parse(std::string_view text);

  std::string name;
  std::optional<Version> version;
  bool latest = false;
  // source or conda-forge, which tells two builds of one version apart. Usually empty.
  std::string origin;

  bool allows(const std::string& candidate) const;
  bool allows(const std::string& candidate, bool from_channel) const;
  // In our spelling.
  std::string text() const;
  // What followed the @.
  std::string version_text() const { return latest ? "latest" : version ? version->text() : ""; }
};

// As a name ends that asks for one origin: "+source" or "+conda-forge".
std::string origin_suffix(bool from_channel);

// The releases that the name allows, in order of preference. Never empty for a recipe that has releases.
// Without `vanilla`, the latest is the latest that needs no --vanilla.
std::vector<const Release*> candidate_releases(const Recipe& recipe, const TypedName& typed,
                                               bool vanilla = false);
// The newest that the name allows, or null.
const ChannelRelease* channel_release(const Recipe& recipe, const TypedName& typed);

}  // namespace clb
