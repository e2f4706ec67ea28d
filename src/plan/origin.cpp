#include "plan/origin.hpp"

#include "plan/kept_build.hpp"
#include "plan/origins/origins.hpp"

namespace clb {

const Origin& Origin::for_recipe(const Recipe& recipe, const TypedName& typed, const std::string& from) {
  for (const Origin* origin : {&source_origin(), &channel_origin(), &distro_origin()}) {
    if ((typed.origin.empty() ? from : typed.origin) == origin->name()) return *origin;
  }
  const ChannelRelease* built = channel_release(recipe, typed);
  if (recipe.releases.empty()) return recipe.channel.releases.empty() ? distro_origin() : channel_origin();
  if (built == nullptr) return source_origin();
  const bool has_source = std::ranges::any_of(recipe.releases, [&](const Release& release) {
    const bool serves =
        from.empty() || (release.tested && (!typed.latest || release.version >= built->version));
    return serves && typed.allows(release.version.text());
  });
  return has_source ? source_origin() : channel_origin();
}

bool takes_channel_build(const Recipe& recipe, const TypedName& typed, const InstallOptions& options,
                         const HostFacts& facts) {
  const ChannelRelease* built = channel_release(recipe, typed);
  if (built == nullptr || !typed.version || !typed.origin.empty()) return false;
  return std::ranges::all_of(recipe.releases, [&](const Release& release) {
    return !typed.allows(release.version.text()) ||
           (lacks_our_patches(release, options, facts) && !find_kept_build(recipe, release, options, facts));
  });
}

const Origin& Origin::for_request(const Request& request) {
  return request.bundle ? bundle_origin() : for_recipe(*request.recipe, request.typed, request.options.from);
}

// A bundle was made somewhere, and the store does not remember where.
const Origin& Origin::of(const Component& component) {
  return !component.package.empty() ? distro_origin()
         : component.from_channel   ? channel_origin()
                                    : source_origin();
}

}  // namespace clb
