// The variables through which a kit is found.
#pragma once

#include "os/environment.hpp"
#include "recipe/recipe.hpp"

namespace clb {

struct PlacedKit {
  Kit kit;
  fs::path root;

  void add_to(Environment& environment) const;
  // Takes out of its variables whatever lies in `folder`, such as what an earlier add_to put there.
  void clear_from(Environment& environment, const fs::path& folder) const;
};

// Of the bundle in that folder.
PlacedKit read_kit(const fs::path& folder);

void prepend_to_search_path(Environment& environment, const std::string& name, const std::string& folders);

}  // namespace clb
