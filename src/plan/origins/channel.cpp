// This origin serves `install --from conda-forge`.
#include "plan/origins/origins.hpp"
#include "plan/upgrade.hpp"

namespace clb {
namespace {

class ChannelPackagesOrigin final : public StoreOrigin {
 public:
  ChannelPackagesOrigin()
      : StoreOrigin({.name = kChannel,
                     .suffix = fmt::format("+{}", kChannel),
                     .from_option = fmt::format(" --from {}", kChannel)}) {}

  bool recognises_component(const Component& component) const override { return component.from_channel; }
  bool recognises_bundle(const Manifest& manifest) const override { return manifest.channel.has_value(); }

  std::vector<OfferedVersion> versions(const Recipe& recipe, const std::string& architecture) const override {
    std::vector<OfferedVersion> offered;
    for (const auto& release : recipe.channel.releases) {
      if (release.pins.contains(architecture)) offered.push_back({release.version, traits.name});
    }
    return offered;
  }

  Download download(const Recipe& recipe, const TypedName& typed,
                    const std::string& architecture) const override {
    return {.packages = ChannelSpec::choose(recipe, typed, architecture)};
  }

  // Any options for a build were meant for something else that the command named.
  Variables options_to_record(const OriginRequest& request) const override {
    return InstallOptions{}.record(request.typed);
  }

  std::string why_outdated(const Upgrade& upgrade, const Recipe& recipe, const Manifest& manifest,
                           const HostFacts& facts) const override {
    if (channel_release(recipe, upgrade.typed) == nullptr) return "";
    const ChannelSpec spec = ChannelSpec::choose(recipe, upgrade.typed, facts.cpu.architecture.name);
    if (spec.key.digest() == manifest.cache_key) return "";
    if (spec.release->version.text() != manifest.version) return newer_release(recipe, spec.release->version);
    const Strings packages =
        without(spec.partial_manifest().channel.value().packages, manifest.channel.value().packages);
    return packages.empty() ? "its recipe has changed" : "newer packages are pinned: " + listing(packages, 3);
  }

  Resolution resolve(const OriginRequest& request) const override {
    const ChannelSpec spec =
        ChannelSpec::choose(*request.recipe, request.typed, request.facts.cpu.architecture.name);
    if (const std::string option = request.options.build_option();
        !option.empty() && !request.beside_builds) {
      throw Error("{} is for builds from source, and {} comes from {}", option, spec.label(), kChannel)
          .of_kind(ErrorKind::usage);
    }
    const auto existing = request.options.rebuild
                              ? std::nullopt
                              : request.facts.find_build(request.recipe->name, spec.key.digest());
    Resolution resolution =
        resolve_existing(existing.value_or(ExistingBuild{spec.partial_manifest()}), request.facts);
    resolution.channel = spec;
    if (existing) return resolution;
    resolution.existing.reset();
    resolution.component.entry.clear();
    return resolution;
  }
};

}  // namespace

const Origin& channel_origin() {
  static const ChannelPackagesOrigin origin;
  return origin;
}

}  // namespace clb
