// A generation says all that we have made of the machine's OpenCL set-up. Installing, switching, rolling
// back, uninstalling and recovering are each a move from one generation to another.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "bundle/manifest.hpp"
#include "icd/override.hpp"
#include "recipe/recipe.hpp"

namespace clb {

struct RemovedPackage {
  std::string name;
  // Whether it was there only as a dependency, and is to be marked so again.
  bool automatic = false;

  bool operator==(const RemovedPackage&) const = default;
};

// The value of --conflict: what to do about another copy of the runtime that is being installed.
enum class ConflictMode { unspecified, disable, remove, keep, fail };
inline Strings enum_spellings(ConflictMode /*tag*/) {
  return {"", "disable", "remove", "keep", "fail"};
}

inline constexpr const char* kLoaderName = "libOpenCL.so.1";

// One installed runtime or kit, with what was done to others for its sake.
struct Component {
  // Its recipe's. One that stands beside another version of the same recipe has its versioned_name().
  std::string name;
  std::string title;
  std::string version;
  // Empty for a kit.
  std::string platform;
  std::string library_prefix;
  Variables environment;

  // Of builds in the store: the folder in the store, the main library in that, and the key of the build.
  std::string entry;
  std::string library;
  std::string cache_key;
  // Only the origins read this. Other code asks Origin::of.
  bool from_channel = false;
  // The options of `install` that gave it, for `upgrade`. Empty if they are not known.
  Variables asked;
  // Of the distribution's: the package, and the .icd that it installs.
  std::string package;
  std::string package_icd;

  // Runtime packages that we installed, with their new dependencies. They stay, set aside, while a build
  // of ours takes their place.
  Strings requested_packages;
  Strings added_packages;

  // The --conflict mode, and its effects.
  ConflictMode conflict = ConflictMode::unspecified;
  std::vector<IcdOverride> set_aside;
  std::vector<RemovedPackage> removed_packages;

  static Component named(const std::string& name, const std::string& title, const std::string& version,
                         const Runtime& runtime);
  void point_at(const Manifest& manifest);
  std::string recipe() const { return name.substr(0, name.find('@')); }
  // "pocl@6.0"
  std::string versioned_name() const { return recipe() + "@" + version; }
  // Only the main one of a recipe settles conflicts.
  bool is_main() const { return name == recipe(); }
  // Whether its files are in our store. Otherwise the distribution's package manager installed them.
  bool is_in_store() const { return package.empty(); }
  bool is_runtime() const { return !platform.empty(); }
  bool is_loader() const { return !is_runtime() && library.ends_with(std::string("/") + kLoaderName); }
  // "PoCL 6.0"
  std::string label() const { return title + " " + version; }
  bool same_origin(const Component& other) const { return entry == other.entry && package == other.package; }
  bool operator==(const Component&) const = default;
};

struct Generation {
  // 0 is the machine as we found it.
  int number = 0;
  // The one that was current when this was made; rollback goes there.
  int parent = 0;
  std::string created;
  std::string reason;
  // Sorted by name.
  std::vector<Component> components;
  // By doctor --fix.
  std::vector<IcdOverride> repairs;
  // Whether the one that it was made from was deleted, and `parent` is an earlier ancestor. 0.2.0 did not
  // record it.
  std::optional<bool> parent_deleted;

  const Component* find(const std::string& name) const;
  // The main one first.
  std::vector<Component> of_recipe(const std::string& recipe) const;
  std::vector<Component> runtimes() const;
  // Those whose files are in the store, or will be once they are built.
  std::vector<Component> builds() const;
  std::optional<Component> find_build(const std::string& name) const;
  // The kit that brings a loader of its own, or null.
  const Component* loader() const;
  void put(Component component);
  void drop(const std::string& name);
  // Drops it, and if it was a main one, another of its recipe takes its place and its conflicts.
  void retire(const std::string& name);
  bool empty() const { return components.empty() && repairs.empty(); }
  bool same_contents(const Generation& other) const {
    return components == other.components && repairs == other.repairs;
  }

  // By file. Where a repair and a conflict meet, the file stays set aside.
  std::map<std::string, IcdOverride> overrides() const;
  // One of the components' lists, for all of them.
  Strings all(Strings Component::*list) const;
  std::vector<RemovedPackage> removed_packages() const;
};

Strings names_of(const std::vector<RemovedPackage>& packages);

}  // namespace clb
