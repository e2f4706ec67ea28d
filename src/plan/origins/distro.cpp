// This origin serves `install --from distro`.
#include "base/error.hpp"
#include "plan/image_host.hpp"
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

Error cannot_use_package(const Recipe& recipe, const std::string& reason, bool user_scope = false) {
  Error error("cannot use the distribution's {}: {}", recipe.title, reason);
  if (recipe.releases.empty()) return error;
  return std::move(error).hint("to build it instead: clbootstrap install {} --from source{}", recipe.name,
                               user_scope ? " --user" : "");
}

// The dependencies that the package adds are recorded later, when it is installed.
Component choose_package(const Recipe& recipe, const TypedName& typed, const Component* previous,
                         const InstallLayout& layout, const HostFacts& facts) {
  const auto found = recipe.distro_by_family.find(facts.family_name());
  if (found == recipe.distro_by_family.end())
    throw cannot_use_package(recipe, "the recipe names no package for " + facts.distribution.title);
  if (facts.packages == nullptr)
    throw cannot_use_package(recipe, spelling(facts.distribution.family->manager) + " is not installed");
  if (recipe.is_runtime() && layout.vendors != kSystemVendorsFolder) {
    throw cannot_use_package(
        recipe,
        fmt::format("it registers itself in {}, not in {}", kSystemVendorsFolder, layout.vendors.string()),
        layout.is_user_install());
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
                                               missing.front(), spelling(facts.package_restriction)));
    if (facts.distribution.image_based) throw with_image_hints(std::move(error), missing);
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

  Component component = Component::named(recipe.name, recipe.title, version.text(), recipe.runtime);
  component.package = packaged.package;
  if (recipe.is_runtime()) component.package_icd = layout.vendors / packaged.icd;
  // A package that we had removed is restored as the user's own, so it does not count as requested by us.
  component.requested_packages =
      previous == nullptr ? missing : without(missing, names_of(previous->removed_packages));
  return component;
}

class DistroOrigin final : public Origin {
 public:
  // It has no suffix of its own: +source also matches a packaged runtime.
  DistroOrigin()
      : Origin({.name = "distro",
                .suffix = source_origin().traits.suffix,
                .from_option = " --from distro",
                .uses_store = false}) {}

  bool recognises_component(const Component& component) const override { return !component.is_in_store(); }

  Resolution resolve(const OriginRequest& request) const override {
    return {choose_package(*request.recipe, request.typed, request.previous, request.layout, request.facts)};
  }

  fs::path registration(const Component& runtime, const InstallLayout& /*layout*/) const override {
    return runtime.package_icd;
  }
  std::string library_name(const Component& runtime, const InstallLayout& /*layout*/) const override {
    return read_registration(runtime.package_icd).library_name;
  }
  std::optional<fs::path> library(const Component& runtime, const InstallLayout& /*layout*/) const override {
    return read_registration(runtime.package_icd).library;
  }

  std::string describe_activation(const Component& component,
                                  const InstallLayout& /*layout*/) const override {
    return (component.is_runtime() ? "Verify and use the packaged " : "Use the packaged ") +
           component.label();
  }
  std::string describe_deactivation(const Component& runtime,
                                    const InstallLayout& /*layout*/) const override {
    return "Stop managing the packaged " + runtime.label();
  }
};

}  // namespace

const Origin& distro_origin() {
  static const DistroOrigin origin;
  return origin;
}

}  // namespace clb
