// A generation describes everything that we have changed in the machine's OpenCL set-up. Installing, rolling
// back, uninstalling and recovering are each a switch from one generation to another.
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

// One installed runtime or kit, with what was done to other runtimes for its sake.
struct Component {
  // The recipe's name for its main component. Any further version of the recipe is named by versioned_name().
  std::string name;
  std::string title;
  std::string version;
  // It is empty for a kit.
  std::string platform;
  std::string library_prefix;
  Variables environment;

  // These are set for a build in the store: its folder there, its main library in that folder, and its cache
  // key.
  std::string entry;
  std::string library;
  std::string cache_key;
  // Only the origins read this. Other code asks Origin::of.
  bool from_channel = false;
  // The options that `install` was given, which `upgrade` repeats. It is empty if they are not known.
  Variables asked;
  // These are set for the distribution's build: the package, and the .icd that it installs.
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
  // Returns a text such as "pocl@6.0".
  std::string versioned_name() const { return recipe() + "@" + version; }
  // A recipe may have several versions installed. Only its main component settles conflicts.
  bool is_main() const { return name == recipe(); }
  // Whether its files are in our store. Otherwise the distribution's package manager installed them.
  bool is_in_store() const { return package.empty(); }
  bool is_runtime() const { return !platform.empty(); }
  bool is_loader() const { return !is_runtime() && library.ends_with(std::string("/") + kLoaderName); }
  // Returns a text such as "PoCL 6.0".
  std::string label() const { return title + " " + version; }
  bool same_origin(const Component& other) const { return entry == other.entry && package == other.package; }
  bool operator==(const Component&) const = default;
};

struct Generation {
  // Generation 0 is the machine as we found it.
  int number = 0;
  // The generation that was current when this one was made. `rollback` goes there.
  int parent = 0;
  std::string created;
  std::string reason;
  // They are sorted by name.
  std::vector<Component> components;
  // The changes that `doctor --fix` has made.
  std::vector<IcdOverride> repairs;
  // Whether the original parent was deleted, so that `parent` is an earlier ancestor. Release 0.2.0 did not
  // record this.
  std::optional<bool> parent_deleted;

  const Component* find(const std::string& name) const;
  // Returns the recipe's components, the main one first.
  std::vector<Component> of_recipe(const std::string& recipe) const;
  std::vector<Component> runtimes() const;
  // Returns the components whose files are in the store, or will be once they are built.
  std::vector<Component> builds() const;
  std::optional<Component> find_build(const std::string& name) const;
  // Returns the kit that brings a loader of its own, or null.
  const Component* loader() const;
  void put(Component component);
  void drop(const std::string& name);
  // Drops the component. If it was a recipe's main one, another version takes over its name and its
  // conflicts.
  void remove_component(const std::string& name);
  bool empty() const { return components.empty() && repairs.empty(); }
  bool same_contents(const Generation& other) const {
    return components == other.components && repairs == other.repairs;
  }

  // Returns the overrides keyed by file. If a repair and a conflict name the same file, it stays set aside.
  std::map<std::string, IcdOverride> overrides() const;
  // Returns the union of one list member over all components.
  Strings all(Strings Component::*list) const;
  std::vector<RemovedPackage> removed_packages() const;
};

Strings names_of(const std::vector<RemovedPackage>& packages);

}  // namespace clb
