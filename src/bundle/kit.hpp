// The variables through which a kit is found.
#pragma once

#include "os/environment.hpp"
#include "recipe/recipe.hpp"

namespace clb {

struct PlacedKit {
  Kit kit;
  fs::path root;

  void add_to(Environment& environment) const;
  // Removes from the kit's variables every path that lies in `folder`, such as those that an earlier add_to
  // put there.
  void clear_from(Environment& environment, const fs::path& folder) const;
};

// Reads the kit from the manifest of the bundle in `folder`.
PlacedKit read_kit(const fs::path& folder);

void prepend_to_search_path(Environment& environment, const std::string& name, const std::string& folders);

}  // namespace clb
