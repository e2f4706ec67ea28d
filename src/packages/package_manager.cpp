#include "packages/package_manager.hpp"

#include "base/error.hpp"
#include "os/environment.hpp"
#include "packages/apt.hpp"
#include "packages/dnf.hpp"

namespace clb {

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

std::unique_ptr<PackageManager> make_package_manager(PackageManagerKind kind, bool offline,
                                                     Reporter& reporter) {
  if (kind == PackageManagerKind::apt && find_program("apt-get", kSystemPath))
    return make_apt(offline, reporter);
  if (const auto dnf = kind == PackageManagerKind::dnf ? find_program("dnf", kSystemPath) : std::nullopt)
    return make_dnf(*dnf, offline, reporter);
  return nullptr;
}

}  // namespace clb
