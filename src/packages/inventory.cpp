#include "packages/inventory.hpp"

namespace clb {

std::optional<std::string> Inventory::provider_of(const std::string& need) const {
  for (const auto& field : split(need, '|')) {
    std::string name = trim(field);
    if (versions.contains(name)) return name;
    if (const auto found = providers.find(name); found != providers.end()) return found->second;
  }
  return std::nullopt;
}

Strings Inventory::providers_of(const Strings& needs) const {
  Strings names;
  for (const auto& need : needs) {
    if (const auto provider = provider_of(need)) append_new(names, Strings{*provider});
  }
  return names;
}

Strings Inventory::missing(const Strings& needs) const {
  Strings names;
  for (const auto& need : needs) {
    if (!provider_of(need)) append_new(names, Strings{trim(split(need, '|').front())});
  }
  return names;
}

Strings Inventory::present(const Strings& names) const {
  Strings result = names;
  std::erase_if(result, [&](const auto& name) { return !versions.contains(name); });
  return result;
}

}  // namespace clb
