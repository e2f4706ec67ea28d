#include "plan/upgrade.hpp"

#include "plan/origin.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

const Release* release_of(const Recipe& recipe, const Manifest& manifest) {
  const auto found = std::ranges::find(recipe.releases, Version::parse(manifest.version).value_or(Version()),
                                       &Release::version);
  return !Origin::of(manifest).traits.builds_from_source || found == recipe.releases.end() ? nullptr
                                                                                           : &*found;
}

}  // namespace

std::string newer_release(const Recipe& recipe, const Version& version) {
  return fmt::format("{} {} is the release for it now", recipe.title, version.text());
}

std::optional<Upgrade> upgrade_of(const Component& component, const Catalog& catalog,
                                  const InstallLayout& layout, const HostFacts& facts) {
  const auto manifest = entry_manifest(layout.prefix, component.entry);
  if (!manifest || !catalog.recipes().contains(component.recipe())) return std::nullopt;
  const Recipe& recipe = catalog.find(component.recipe());
  const Origin& origin = Origin::of(component);
  Variables asked =
      component.asked.empty() ? Origin::of(*manifest).guess_options(*manifest) : component.asked;
  // A component beside the main one has its version in its name, so it stays at that version.
  if (!component.is_main()) asked["version"] = component.version;
  Upgrade upgrade{component,
                  TypedName::parse(recipe.name + (asked["version"].empty() ? "" : "@" + asked["version"])),
                  InstallOptions::recalled(asked, facts.cpu.architecture)};
  // A build that never had our patches loses nothing by --vanilla, which its release now needs.
  if (const Release* release = release_of(recipe, *manifest);
      release != nullptr && release->needs_vanilla_on(facts.cpu.architecture.name) &&
      !manifest->built.is_patched())
    upgrade.options.vanilla = true;
  upgrade.options.from = {&origin};
  upgrade.reason = origin.why_outdated(upgrade, recipe, *manifest, facts);
  return upgrade.reason.empty() ? std::nullopt : std::optional(upgrade);
}

bool is_earlier_patched_build(const Component& component, const Catalog& catalog,
                              const InstallLayout& layout) {
  const auto manifest = entry_manifest(layout.prefix, component.entry);
  if (!manifest || !catalog.recipes().contains(component.recipe())) return false;
  const Release* release = release_of(catalog.find(component.recipe()), *manifest);
  return release != nullptr && release->needs_vanilla_on(manifest->needs.architecture) &&
         manifest->built.is_patched();
}

}  // namespace clb
