#include "recipe/catalog.hpp"

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "recipe/parse_recipe.hpp"

#include <fstream>

namespace clb {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kRecipeFileLimit = std::uintmax_t{256} << 10U;
constexpr std::uintmax_t kAssetLimit = std::uintmax_t{4} << 20U;
constexpr std::uintmax_t kRecipeFolderLimit = std::uintmax_t{64} << 20U;

// All that goes into our PoCL has a top-level folder of its own.
std::string embedded_path(const std::string& name) {
  return name.starts_with("pocl/") ? name : "recipes/" + name;
}

std::optional<std::string> embedded_asset(const std::string& name) {
  const auto found = embedded_files().find(embedded_path(name));
  if (found == embedded_files().end()) return std::nullopt;
  return std::string(found->second);
}

Strings embedded_assets_in(const std::string& folder) {
  const std::string start = embedded_path(folder);
  Strings names;
  for (const auto& file : embedded_files()) {
    if (file.first.starts_with(start)) names.push_back(folder + std::string(file.first.substr(start.size())));
  }
  return names;
}

// Reads the user's files, within the limits.
class RecipeFolder {
 public:
  RecipeFolder(fs::path path, Catalog::FileCheck check) : path_(std::move(path)), check_(std::move(check)) {}

  std::optional<std::string> asset(const std::string& name) {
    return fs::exists(path_ / name) ? read(path_ / name, kAssetLimit) : embedded_asset(name);
  }

  Strings assets_in(const std::string& folder) const {
    if (!fs::is_directory(path_ / folder)) return embedded_assets_in(folder);
    Strings names;
    for (const auto& entry : fs::recursive_directory_iterator(path_ / folder)) {
      if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path_));
    }
    std::ranges::sort(names);
    return names;
  }

  std::optional<std::string> read(const fs::path& path, std::uintmax_t limit) {
    if (check_) check_(path);
    std::error_code error;
    const auto size = fs::file_size(path, error);
    if (error) return std::nullopt;
    if (size > limit) throw Error("{} is over the limit of {}", path.string(), human_size(limit));
    total_ += size;
    if (total_ > kRecipeFolderLimit) {
      throw Error("the recipes in {} and the files that they name are over the limit of {}", path_.string(),
                  human_size(kRecipeFolderLimit));
    }
    std::string contents(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size)))
      return std::nullopt;
    return contents;
  }

 private:
  fs::path path_;
  Catalog::FileCheck check_;
  std::uintmax_t total_ = 0;
};

std::map<std::string, Recipe> user_recipes(const fs::path& folder, const Catalog::FileCheck& check) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw Error("cannot read the recipes in {}: {}", folder.string(), error.message());
  RecipeFolder files(folder, check);
  const auto read_asset = [&](const std::string& name) { return files.asset(name); };
  const auto list_assets = [&](const std::string& name) { return files.assets_in(name); };
  std::map<std::string, Recipe> recipes;
  std::map<std::string, fs::path> origins;
  for (const auto& entry : entries) {
    const fs::path& path = entry.path();
    if (lowercase(path.extension().string()) != ".toml" || path.filename().string().starts_with('.'))
      continue;
    const auto text = files.read(path, kRecipeFileLimit);
    if (!text) throw Error("cannot read the recipe {}", path.string());
    const Recipe recipe = parse_recipe(*text, path.string(), read_asset, list_assets);
    if (const auto [first, is_new] = origins.emplace(recipe.name, path); !is_new) {
      throw Error("both {} and {} are named {}", first->second.string(), path.string(), recipe.name);
    }
    recipes[recipe.name] = recipe;
  }
  return recipes;
}

}  // namespace

Catalog::Catalog(const fs::path& user_folder, const FileCheck& check) {
  if (!user_folder.empty()) recipes_ = user_recipes(user_folder, check);
  for (const auto& [name, text] : embedded_files()) {
    const fs::path path(name);
    if (path.parent_path() != "recipes" || path.extension() != ".toml") continue;
    const Recipe recipe = parse_recipe(text, path.string(), embedded_asset, embedded_assets_in);
    recipes_.emplace(recipe.name, recipe);
  }
  for (const auto& [name, recipe] : recipes_) {
    for (const auto& target : recipe.targets)
      recipes_.emplace(name_for_target(name, target), recipe.for_target(target));
  }
}

const Recipe& Catalog::find(const std::string& name) const {
  if (const auto found = recipes_.find(name); found != recipes_.end()) return found->second;
  Strings names;
  for (const auto& entry : recipes_) names.push_back(entry.first);
  Error error = Error("there is no recipe named \"{}\"", name).of_kind(ErrorKind::usage);
  if (const auto meant = closest_match(name, names)) throw std::move(error).hint("did you mean {}?", *meant);
  throw std::move(error).hint("there are recipes for {}; `clbootstrap list` shows them", listing(names));
}

}  // namespace clb
