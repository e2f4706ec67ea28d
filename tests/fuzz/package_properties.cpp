// What package managers print. Every parser of a manager gets every input, and none may throw.
#include "packages/apt_output.hpp"
#include "packages/dnf_output.hpp"
#include "properties.hpp"

namespace clb::fuzz {
namespace {

void require_from(const std::string& input, const Strings& names) {
  for (const auto& name : names)
    require(!name.empty() && contains(input, name), "a name is one that the manager printed");
}

void check_inventory(const Inventory& inventory) {
  for (const auto& [capability, package] : inventory.providers)
    require(inventory.versions.contains(package), "whatever provides something is installed");
}

Strings twice(Strings names) {
  const Strings once = names;
  names.insert(names.end(), once.begin(), once.end());
  return names;
}

}  // namespace

bool check_apt(const std::string& input) {
  const std::string noisy = "W: a warning\n" + input + "\nN: a notice\n";

  const Inventory inventory = parse_dpkg_inventory(input);
  check_inventory(inventory);
  require(parse_dpkg_inventory(noisy).versions == inventory.versions, "a warning is no package");

  const Simulation simulation = parse_apt_simulation(input);
  require_from(input, simulation.added);
  require_from(input, simulation.removed);
  const Simulation doubled = parse_apt_simulation(noisy + input);
  require(doubled.added == twice(simulation.added) && doubled.removed == twice(simulation.removed),
          "no line of a simulation hides another");

  const PackageVersions offers = parse_apt_policy(input);
  for (const auto& [name, version] : offers) {
    require_from(input, {name, version});
    require(version != "(none)", "a package with no candidate is not offered");
  }
  require(parse_apt_policy(noisy) == offers, "a warning is no offer");

  const auto owner = parse_dpkg_owner(input);
  if (owner) require_from(input, {*owner});
  require(parse_dpkg_owner("diversion by other from: /a\n" + input) == owner, "a diverter is no owner");

  const auto version = source_version_with_hash(input, "abc");
  require(!version || contains(input, " abc "), "a source version has the hash");
  require(source_version_with_hash("Version: 0\n def 1 x\n\n" + input, "abc") == version,
          "no version is taken from another paragraph");

  return !inventory.versions.empty() || !simulation.added.empty() || !offers.empty() || owner || version;
}

bool check_dnf(const std::string& input) {
  const std::string native = "x86_64";
  const auto packages = parse_rpm_packages(input, native);
  check_inventory(inventory_of(packages));
  for (const auto& package : packages) {
    const bool is_native = package.label.ends_with("." + native) || package.label.ends_with(".noarch");
    require(is_native || (package.name == package.label && package.provides.empty()),
            "a package of another architecture meets no need");
  }

  const Strings automatic = parse_dnf_dependencies(input, native);
  require(parse_dnf_dependencies(input + "\n" + input, native) == twice(automatic),
          "no reason hides another");

  const auto transaction = parse_dnf_transaction(input, native);
  require(!transaction || contains(input, "Transaction Summary"), "a table cut short is no transaction");
  if (transaction) {
    const auto later = parse_dnf_transaction(input + "\nRemoving:\n a noarch 1-1\n", native);
    require(later && later->removed == transaction->removed, "nothing after the summary counts");
    const auto harmful = parse_dnf_transaction("Removing:\n victim noarch 1-1\n" + input, native);
    require(harmful && has(harmful->removed, "victim"), "no later row hides a removal");
  }

  const auto broken = parse_rpm_refusal(input, native);
  require(parse_rpm_refusal(input + "\n" + input, native).size() == 2 * broken.size(),
          "no broken dependency hides another");

  const Strings errors = lines(dnf_error_excerpt(input));
  require(errors.size() <= 15, "a complaint is short");
  require_from(input, without(errors, {"..."}));

  return !packages.empty() || !automatic.empty() || transaction || !broken.empty();
}

}  // namespace clb::fuzz
