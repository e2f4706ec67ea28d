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
  // If there is no such recipe, the error lists those that exist.
  const Recipe& find(const std::string& name) const;

 private:
  std::map<std::string, Recipe> recipes_;
};

}  // namespace clb
