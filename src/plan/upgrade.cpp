#include "plan/upgrade.hpp"

#include "plan/kept_build.hpp"
#include "plan/origin.hpp"
#include "plan/toolchain_choice.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// For a build that was imported, or installed by a release that kept no record. Its -D switches cannot be
// told from its recipe's.
Variables asked_as_far_as_known(const Manifest& manifest) {
  const Provenance& built = manifest.built;
  Variables asked{{"version", built.tested ? "" : manifest.version}};
  if (manifest.channel) return {{"version", manifest.version}};
  if (built.vanilla) asked["--vanilla"] = "true";
  if (built.cpu != "portable") asked["--cpu"] = built.cpu;
  if (built.link == "shared") asked["--link"] = built.link;
  return asked;
}

std::string newer_release(const Recipe& recipe, const Version& version) {
  return fmt::format("{} {} is the release for it now", recipe.title, version.text());
}

std::string why_packages_differ(const Upgrade& upgrade, const Recipe& recipe, const Manifest& manifest,
                                const HostFacts& facts) {
  if (channel_release(recipe, upgrade.typed) == nullptr) return "";
  const ChannelSpec spec = ChannelSpec::choose(recipe, upgrade.typed, facts.cpu.architecture.name);
  if (spec.key.digest() == manifest.cache_key) return "";
  if (spec.release->version.text() != manifest.version) return newer_release(recipe, spec.release->version);
  const Strings packages =
      without(spec.outline().channel.value().packages, manifest.channel.value().packages);
  return packages.empty() ? "its recipe has changed" : "newer packages are pinned: " + listing(packages, 3);
}

// Null if the recipe can build none with the options that were given.
const Release* release_to_build(const Upgrade& upgrade, const Recipe& recipe, const HostFacts& facts) {
  if (std::ranges::none_of(recipe.releases, [&](const Release& release) {
        return upgrade.typed.allows(release.version.text());
      }))
    return nullptr;
  const auto llvm = upgrade.options.asked_llvm();
  for (const Release* release : candidate_releases(recipe, upgrade.typed, upgrade.options.vanilla)) {
    if (!lacks_our_patches(*release, upgrade.options, facts) &&
        (!llvm || !release->llvm || release->llvm->accepts(*llvm)))
      return release;
  }
  return nullptr;
}

const Release* release_of(const Recipe& recipe, const Manifest& manifest) {
  const auto found = std::ranges::find(recipe.releases, Version::parse(manifest.version).value_or(Version()),
                                       &Release::version);
  return manifest.channel || found == recipe.releases.end() ? nullptr : &*found;
}

std::string why_build_differs(const Upgrade& upgrade, const Recipe& recipe, const Manifest& manifest,
                              const HostFacts& facts) {
  const Release* target = release_to_build(upgrade, recipe, facts);
  if (target == nullptr) return "";
  const Release& release = *target;
  if (release.version.text() != manifest.version) return newer_release(recipe, release.version);
  std::vector<BuildSpec> specs =
      allowed_specs(recipe, release, upgrade.options, facts, parse_integer(manifest.built.llvm));
  if (release.llvm && upgrade.options.named_llvm)
    specs = {choose_toolchain(recipe, release, upgrade.options, facts).value()};
  for (const auto& spec : specs) {
    if (spec.key.digest() == manifest.cache_key) return "";
  }
  const auto alike = std::ranges::find_if(specs, [&](const BuildSpec& spec) {
    return spec.link() == manifest.built.link &&
           (spec.pinned != nullptr) == (manifest.built.toolchain() == "pinned");
  });
  if (alike == specs.end()) return "its recipe has changed";
  Strings patches;
  for (const fs::path patch : without(alike->settings.patches, manifest.built.patches))
    patches.push_back(patch.stem());
  if (!patches.empty()) return "its recipe has new patches: " + listing(patches);
  if (alike->pinned != nullptr || manifest.built.distribution == facts.distribution.release())
    return "its recipe has changed";
  // One that was imported is meant to come from elsewhere.
  return upgrade.component.asked.empty() ? "" : "it was built on " + manifest.built.distribution;
}

}  // namespace

std::optional<Upgrade> upgrade_of(const Component& component, const Catalog& catalog, const Site& site,
                                  const HostFacts& facts) {
  const auto manifest = entry_manifest(site.prefix, component.entry);
  if (!manifest || !catalog.recipes().contains(component.recipe())) return std::nullopt;
  const Recipe& recipe = catalog.find(component.recipe());
  Variables asked = component.asked.empty() ? asked_as_far_as_known(*manifest) : component.asked;
  // Its version is in its name.
  if (!component.is_main()) asked["version"] = component.version;
  Upgrade upgrade{component,
                  TypedName::parse(recipe.name + (asked["version"].empty() ? "" : "@" + asked["version"])),
                  InstallOptions::recalled(asked, facts.cpu.architecture)};
  // One that never had our patches loses nothing by --vanilla, which its release now needs.
  if (const Release* release = release_of(recipe, *manifest);
      release != nullptr && release->needs_vanilla_on(facts.cpu.architecture.name) &&
      !manifest->built.is_patched())
    upgrade.options.vanilla = true;
  upgrade.options.from = Origin::of(component).name();
  upgrade.reason =
      (component.from_channel ? why_packages_differ : why_build_differs)(upgrade, recipe, *manifest, facts);
  return upgrade.reason.empty() ? std::nullopt : std::optional(upgrade);
}

bool is_kept_build(const Component& component, const Catalog& catalog, const Site& site) {
  const auto manifest = entry_manifest(site.prefix, component.entry);
  if (!manifest || !catalog.recipes().contains(component.recipe())) return false;
  const Release* release = release_of(catalog.find(component.recipe()), *manifest);
  return release != nullptr && release->needs_vanilla_on(manifest->needs.architecture) &&
         manifest->built.is_patched();
}

}  // namespace clb
