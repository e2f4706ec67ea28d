#include "plan/packaged_runtime.hpp"

#include "base/error.hpp"
#include "plan/image_host.hpp"

namespace clb {
namespace {

Error cannot_use_package(const Recipe& recipe, const std::string& reason, bool user_scope = false) {
  Error error("cannot use the distribution's {}: {}", recipe.title, reason);
  if (recipe.releases.empty()) return error;
  return std::move(error).hint("to build it instead: clbootstrap install {} --from source{}", recipe.name,
                               user_scope ? " --user" : "");
}

}  // namespace

void choose_package(Component& component, const Recipe& recipe, const TypedName& typed,
                    const Component* previous, const Site& site, const HostFacts& facts) {
  const auto found = recipe.distro_by_family.find(facts.family_name());
  if (found == recipe.distro_by_family.end())
    throw cannot_use_package(recipe, "the recipe names no package for " + facts.distribution.title);
  if (facts.packages == nullptr)
    throw cannot_use_package(recipe, facts.distribution.family->manager + " is not installed");
  if (recipe.is_runtime() && site.vendors != kSystemVendorsFolder) {
    throw cannot_use_package(
        recipe,
        fmt::format("it registers itself in {}, not in {}", kSystemVendorsFolder, site.vendors.string()),
        site.user_scope);
  }
  const DistroPackage& packaged = found->second;
  const PackageVersions& installed = facts.packages->inventory().versions;
  const bool present = installed.contains(packaged.package);
  Strings needs{packaged.package};
  if (packaged.with_loader_files) append_new(needs, facts.loader_package()->development);
  const Strings missing = facts.packages->inventory().missing(needs);
  if (!missing.empty() && !facts.may_change_packages()) {
    Error error =
        cannot_use_package(recipe, fmt::format("{} is not installed, and {} rules out installing it",
                                               missing.front(), facts.packages_barred_by));
    if (facts.distribution.image_based) throw with_image_routes(std::move(error), missing);
    throw std::move(error).hint("to install it yourself: {}", facts.packages->install_command(missing));
  }
  const PackageVersions versions = present ? installed : facts.packages->offers({packaged.package});
  if (!versions.contains(packaged.package)) {
    throw cannot_use_package(
        recipe, fmt::format("{} offers no package {}", facts.distribution.title, packaged.package));
  }
  const Version version = Version::parse_leading(versions.at(packaged.package)).value_or(Version());
  if (packaged.minimum_version && version < *packaged.minimum_version) {
    throw cannot_use_package(
        recipe, fmt::format("{} has version {}, which is too old: {} or later is needed",
                            facts.distribution.title, version.text(), packaged.minimum_version->text()));
  }
  if (typed.version && !version.starts_with(*typed.version)) {
    throw cannot_use_package(recipe,
                             fmt::format("it is version {}, not {}", version.text(), typed.version->text()));
  }

  component.version = version.text();
  component.package = packaged.package;
  if (recipe.is_runtime()) component.package_icd = site.vendors / packaged.icd;
  // One that we removed comes back as the user's, not as ours.
  component.requested_packages =
      previous == nullptr ? missing : without(missing, names_of(previous->removed_packages));
}

}  // namespace clb
