#include "store/generation.hpp"

namespace clb {

Component Component::named(const std::string& name, const std::string& title, const std::string& version,
                           const Runtime& runtime) {
  return {name, title, version, runtime.platform, runtime.library_prefix, runtime.environment};
}

void Component::point_at(const Manifest& manifest) {
  entry = manifest.entry_name();
  library = manifest.library;
  cache_key = manifest.cache_key;
  from_channel = manifest.channel.has_value();
}

const Component* Generation::find(const std::string& name) const {
  for (const auto& component : components) {
    if (component.name == name) return &component;
  }
  return nullptr;
}

std::vector<Component> Generation::of_recipe(const std::string& recipe) const {
  std::vector<Component> found = components;
  std::erase_if(found, [&](const Component& component) { return component.recipe() != recipe; });
  return found;
}

std::vector<Component> Generation::runtimes() const {
  std::vector<Component> found = components;
  std::erase_if(found, [](const Component& component) { return !component.is_runtime(); });
  return found;
}

std::vector<Component> Generation::builds() const {
  std::vector<Component> found = components;
  std::erase_if(found, [](const Component& component) { return !component.is_in_store(); });
  return found;
}

std::optional<Component> Generation::find_build(const std::string& name) const {
  for (const auto& component : builds()) {
    if (component.name == name) return component;
  }
  return std::nullopt;
}

const Component* Generation::loader() const {
  const auto found = std::ranges::find_if(components, &Component::is_loader);
  return found == components.end() ? nullptr : &*found;
}

void Generation::put(Component component) {
  drop(component.name);
  const auto after = std::find_if(components.begin(), components.end(),
                                  [&](const Component& other) { return other.name > component.name; });
  components.insert(after, std::move(component));
}

void Generation::drop(const std::string& name) {
  std::erase_if(components, [&](const Component& component) { return component.name == name; });
}

void Generation::remove_component(const std::string& name) {
  const std::vector<Component> versions = of_recipe(name);
  drop(name);
  if (versions.size() < 2) return;
  const Component& main = versions.front();
  Component successor = versions.back();
  drop(std::exchange(successor.name, name));
  successor.requested_packages = main.requested_packages;
  successor.added_packages = main.added_packages;
  successor.conflict = main.conflict;
  successor.set_aside = main.set_aside;
  successor.removed_packages = main.removed_packages;
  put(successor);
}

std::map<std::string, IcdOverride> Generation::overrides() const {
  std::map<std::string, IcdOverride> by_file;
  for (const auto& repair : repairs) by_file[repair.file] = repair;
  for (const auto& component : components) {
    for (const auto& hidden : component.set_aside) by_file[hidden.file] = hidden;
  }
  return by_file;
}

Strings Generation::all(Strings Component::*list) const {
  Strings result;
  for (const auto& component : components) append_new(result, component.*list);
  return result;
}

std::vector<RemovedPackage> Generation::removed_packages() const {
  std::vector<RemovedPackage> result;
  for (const auto& component : components) append_new(result, component.removed_packages);
  return result;
}

Strings names_of(const std::vector<RemovedPackage>& packages) {
  Strings names;
  for (const auto& package : packages) names.push_back(package.name);
  return names;
}

}  // namespace clb
