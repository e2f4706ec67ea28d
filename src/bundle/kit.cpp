#include "bundle/kit.hpp"

#include "bundle/bundle.hpp"
#include "os/files.hpp"

namespace clb {

PlacedKit read_kit(const fs::path& folder) {
  return {read_manifest(folder).kit.value_or(Kit{}), folder};
}

void prepend_to_search_path(Environment& environment, const std::string& name, const std::string& folders) {
  std::string& value = environment[name];
  // An empty item would mean the working folder.
  value = value.empty() ? folders : folders + ":" + value;
}

void PlacedKit::add_to(Environment& environment) const {
  const Variables placeholders{{"root", root}};
  for (const auto& [name, folders] : kit.search_paths)
    prepend_to_search_path(environment, name, fill_placeholders(folders, placeholders));
  for (const auto& [name, value] : kit.variables) environment[name] = fill_placeholders(value, placeholders);
}

void PlacedKit::clear_from(Environment& environment, const fs::path& folder) const {
  for (const auto& variables : {kit.search_paths, kit.variables}) {
    for (const auto& entry : variables) {
      const auto found = environment.find(entry.first);
      if (found == environment.end()) continue;
      Strings items = split(found->second, ':');
      std::erase_if(items, [&](const std::string& item) { return is_within(item, folder); });
      found->second = join(items, ":");
      if (items.empty()) environment.erase(found);
    }
  }
}

}  // namespace clb
