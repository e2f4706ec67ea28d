// This origin serves `install --from source`.
#include "plan/earlier_build.hpp"
#include "plan/origins/origins.hpp"
#include "plan/toolchain_choice.hpp"
#include "plan/upgrade.hpp"

namespace clb {
namespace {

BuildChoice choose_or_name_channel(const OriginRequest& request) {
  try {
    return choose_build(*request.recipe, request.typed, request.options, request.facts, request.previous);
  } catch (Error& error) {
    // An error about one particular release already names conda-forge's build of that release.
    const auto names_channel = [](const std::string& hint) { return contains(hint, kChannel); };
    if (std::ranges::none_of(error.hints, names_channel))
      append_new(error.hints, channel_hints(*request.recipe, request.typed, request.facts));
    throw;
  }
}

// Returns null if the recipe can build none with the options that were given.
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

class SourceOrigin final : public StoreOrigin {
 public:
  SourceOrigin() : StoreOrigin({.name = "source", .suffix = "+source", .builds_from_source = true}) {}

  std::vector<OfferedVersion> versions(const Recipe& recipe, const std::string& architecture) const override {
    std::vector<OfferedVersion> offered;
    offered.reserve(recipe.releases.size());
    for (const auto& release : recipe.releases) {
      offered.push_back(
          {release.version, fmt::format("source ({}{}{})", release.tested ? "tested" : "untested",
                                        release.needs_vanilla_on(architecture) ? "; only --vanilla" : "",
                                        release.llvm ? "; LLVM " + release.llvm->text() : "")});
    }
    return offered;
  }

  // The user's -D switches cannot be told from the recipe's, so they are not guessed.
  Variables guess_options(const Manifest& manifest) const override {
    const Provenance& built = manifest.built;
    Variables asked{{"version", built.tested ? "" : manifest.version}};
    if (built.vanilla) asked["--vanilla"] = "true";
    if (!built.cpu.is_portable()) asked["--cpu"] = built.cpu.text();
    if (built.link == LinkMode::shared_llvm) asked["--link"] = spelling(built.link);
    return asked;
  }

  std::string why_outdated(const Upgrade& upgrade, const Recipe& recipe, const Manifest& manifest,
                           const HostFacts& facts) const override {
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
             (spec.pinned != nullptr) == (manifest.built.toolchain() == ToolchainKind::pinned);
    });
    if (alike == specs.end()) return "its recipe has changed";
    Strings patches;
    for (const fs::path patch : without(alike->settings.patches, manifest.built.patches))
      patches.push_back(patch.stem());
    if (!patches.empty()) return "its recipe has new patches: " + listing(patches);
    if (alike->pinned != nullptr || manifest.built.distribution == facts.distribution.release())
      return "its recipe has changed";
    // An imported build is expected to come from another distribution.
    return upgrade.component.asked.empty() ? "" : "it was built on " + manifest.built.distribution;
  }

  Resolution resolve(const OriginRequest& request) const override {
    const Recipe& recipe = *request.recipe;
    const auto [spec, existing] = choose_or_name_channel(request);
    if (existing) return {resolve_existing(*existing, request.facts).component, spec, existing};
    Component component =
        Component::named(recipe.name, recipe.title, spec.value().release->version.text(), recipe.runtime);
    component.cache_key = spec.value().key.digest();
    return {component, spec};
  }
};

}  // namespace

const Origin& source_origin() {
  static const SourceOrigin origin;
  return origin;
}

}  // namespace clb
