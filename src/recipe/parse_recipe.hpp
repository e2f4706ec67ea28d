#pragma once

#include <functional>
#include <optional>
#include <string>

#include "recipe/recipe.hpp"

namespace clb {

// Gives the contents of a patch or fragment, by its path from the recipe's folder.
using AssetReader = std::function<std::optional<std::string>(const std::string&)>;
// Gives the paths of all that lies in a folder such as "pocl/compiler/", sorted.
using AssetLister = std::function<Strings(const std::string&)>;

// `file` is for messages.
Recipe parse_recipe(std::string_view text, const std::string& file, const AssetReader& read_asset,
                    const AssetLister& list_assets = {});

}  // namespace clb
