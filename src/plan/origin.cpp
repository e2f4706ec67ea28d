#include "plan/origin.hpp"

#include "base/error.hpp"
#include "plan/earlier_build.hpp"
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

// Whether conda-forge has the version that is named, and no build of ours can be had for it.
bool takes_channel_build(const Recipe& recipe, const TypedName& typed, const InstallOptions& options,
                         const HostFacts& facts) {
  const ChannelRelease* built = channel_release(recipe, typed);
  if (built == nullptr || !typed.version || typed.origin != nullptr) return false;
  return std::ranges::all_of(recipe.releases, [&](const Release& release) {
    return !typed.allows(release.version.text()) ||
           (lacks_our_patches(release, options, facts) &&
            !find_earlier_patched_build(recipe, release, options, facts));
  });
}

}  // namespace

OriginChoice OriginChoice::parse(const std::string& text) {
  for (const Origin* origin : all_origins()) {
    if (origin->traits.name == text) return {origin};
  }
  return {.any = text == "any"};
}

const Origin& Origin::for_recipe(const Recipe& recipe, const TypedName& typed, const OriginChoice& from) {
  if (typed.origin != nullptr) return *typed.origin;
  if (from.named != nullptr) return *from.named;
  const ChannelRelease* built = channel_release(recipe, typed);
  if (recipe.releases.empty()) return recipe.channel.releases.empty() ? distro_origin() : channel_origin();
  if (built == nullptr) return source_origin();
  const bool has_source = std::ranges::any_of(recipe.releases, [&](const Release& release) {
    const bool serves = !from.any || (release.tested && (!typed.latest || release.version >= built->version));
    return serves && typed.allows(release.version.text());
  });
  return has_source ? source_origin() : channel_origin();
}

const Origin& Origin::for_request(const OriginRequest& request) {
  return request.bundle ? bundle_origin() : for_recipe(*request.recipe, request.typed, request.options.from);
}

// An imported bundle counts as coming from the origin that made it, since the store does not record imports.
const Origin& Origin::of(const Component& component) {
  for (const Origin* origin : all_origins()) {
    if (origin->recognises_component(component)) return *origin;
  }
  return source_origin();
}

const Origin& Origin::of(const Manifest& manifest) {
  for (const Origin* origin : all_origins()) {
    if (origin->recognises_bundle(manifest)) return *origin;
  }
  return source_origin();
}

Download Origin::download(const Recipe& recipe, const TypedName& typed,
                          const std::string& /*architecture*/) const {
  const auto releases = candidate_releases(recipe, typed);
  if (releases.empty())
    throw Error("{} comes only from the distribution, so it has no source to fetch", recipe.title);
  return {.source = releases.front()};
}

std::string install_operands(const Component& component) {
  return component.versioned_name() + Origin::of(component).traits.from_option;
}

// A user who names several versions does not mean to wait for untested builds, so conda-forge's are taken. A
// version that is installed from conda-forge stays so, so that repeating a command changes nothing.
OriginDecision decide_origin(const Recipe& recipe, const TypedName& typed, bool has_siblings,
                             const Generation& active, const InstallOptions& options,
                             const HostFacts& facts) {
  if (options.from.named != nullptr) return {options.from};
  const bool is_installed_from_channel =
      std::ranges::any_of(active.of_recipe(typed.name), [&](const Component& installed) {
        return channel_origin().recognises_component(installed) && typed.version &&
               typed.allows(installed.version);
      });
  if (!is_installed_from_channel && !has_siblings) return {options.from};
  if (!takes_channel_build(recipe, typed, options, facts)) return {.from = {.any = true}};
  OriginDecision decision{.from = {&channel_origin()}};
  if (!is_installed_from_channel && recipe.has_patches()) {
    decision.warning = fmt::format("{} {} comes from {}, without our patches, which are for another release",
                                   recipe.title, typed.version_text(), kChannel);
  }
  return decision;
}

}  // namespace clb
