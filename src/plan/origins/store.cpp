#include "icd/placement.hpp"
#include "plan/origins/origins.hpp"

namespace clb {

fs::path StoreOrigin::registration(const Component& runtime, const Site& site) const {
  return own_icd_in(site.vendors, runtime.name);
}

std::string StoreOrigin::library_name(const Component& runtime, const Site& site) const {
  return site.prefix.library_of(runtime);
}

std::optional<fs::path> StoreOrigin::library(const Component& runtime, const Site& site) const {
  return fs::weakly_canonical(site.prefix.library_of(runtime));
}

std::string StoreOrigin::arrival(const Component& component, const Site& site) const {
  if (!component.is_runtime()) return fmt::format("Offer {} through `env` and `run`", component.label());
  return fmt::format("Verify {} and register it in {}", component.label(), site.vendors.string());
}

std::string StoreOrigin::departure(const Component& runtime, const Site& site) const {
  return fmt::format("Unregister {} ({})", runtime.label(), registration(runtime, site).string());
}

Supply StoreOrigin::supply_existing(const ExistingBuild& build, const HostFacts& facts) {
  const Manifest& manifest = build.manifest;
  refuse_unfit_bundle(manifest, facts);
  Component component = Component::named(manifest.name, manifest.title, manifest.version, manifest.runtime);
  component.point_at(manifest);
  return {.component = component, .existing = build};
}

}  // namespace clb
