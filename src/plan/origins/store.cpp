#include "icd/placement.hpp"
#include "plan/origins/origins.hpp"

namespace clb {

fs::path StoreOrigin::registration(const Component& runtime, const InstallLayout& layout) const {
  return managed_icd_in(layout.vendors, runtime.name);
}

std::string StoreOrigin::library_name(const Component& runtime, const InstallLayout& layout) const {
  return layout.prefix.library_of(runtime);
}

std::optional<fs::path> StoreOrigin::library(const Component& runtime, const InstallLayout& layout) const {
  return fs::weakly_canonical(layout.prefix.library_of(runtime));
}

std::string StoreOrigin::describe_activation(const Component& component, const InstallLayout& layout) const {
  if (!component.is_runtime()) return fmt::format("Offer {} through `env` and `run`", component.label());
  return fmt::format("Verify {} and register it in {}", component.label(), layout.vendors.string());
}

std::string StoreOrigin::describe_deactivation(const Component& runtime, const InstallLayout& layout) const {
  return fmt::format("Unregister {} ({})", runtime.label(), registration(runtime, layout).string());
}

Resolution StoreOrigin::resolve_existing(const ExistingBuild& build, const HostFacts& facts) {
  const Manifest& manifest = build.manifest;
  refuse_unfit_bundle(manifest, facts);
  Component component = Component::named(manifest.name, manifest.title, manifest.version, manifest.runtime);
  component.point_at(manifest);
  return {.component = component, .existing = build};
}

}  // namespace clb
