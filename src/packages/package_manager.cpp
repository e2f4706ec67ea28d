#include "packages/package_manager.hpp"

#include "base/error.hpp"
#include "os/environment.hpp"
#include "packages/apt.hpp"
#include "packages/dnf.hpp"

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

const Inventory& PackageQueries::inventory() {
  if (!inventory_) inventory_ = read_inventory();
  return *inventory_;
}

void PackageManager::remove_exactly(const Strings& names, bool purge) {
  if (names.empty()) return;
  const Simulation simulation = simulate_removal(names);
  Strings others = without(simulation.removed, names);
  append_new(others, simulation.added);
  if (!others.empty()) throw Error("removing {} would also change {}", listing(names, 5), listing(others));
  run_removal(names, purge);
}

std::unique_ptr<PackageManager> make_package_manager(const std::string& kind, bool offline,
                                                     Reporter& reporter) {
  if (kind == "apt" && find_program("apt-get", kSystemPath)) return make_apt(offline, reporter);
  if (const auto dnf = kind == "dnf" ? find_program("dnf", kSystemPath) : std::nullopt)
    return make_dnf(*dnf, offline, reporter);
  return nullptr;
}

}  // namespace clb
