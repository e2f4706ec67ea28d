#include "plan/channel_spec.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"

namespace clb {
namespace {

Error not_on_channel(const Recipe& recipe, const TypedName& typed) {
  Strings versions;
  for (const auto& release : recipe.channel.releases) versions.push_back(release.version.text());
  if (versions.empty())
    return Error("{} does not come from {}", recipe.title, kChannel)
        .hint("leave out --from")
        .of_kind(ErrorKind::usage);
  return Error("{} {} is not pinned from {}", recipe.title, typed.version_text(), kChannel)
      .hint("from there, the releases are {}", listing(versions))
      .of_kind(ErrorKind::usage);
}

}  // namespace

ChannelSpec ChannelSpec::choose(const Recipe& recipe, const TypedName& typed,
                                const std::string& architecture) {
  const ChannelRelease* release = channel_release(recipe, typed);
  if (release == nullptr) throw not_on_channel(recipe, typed);
  if (!release->pins.contains(architecture))
    throw Error("no build of {} {} for {} is pinned from {}", recipe.title, release->version.text(),
                architecture, kChannel);
  ChannelSpec spec{&recipe, release, &release->pins.at(architecture)};
  // Features describe the packages, and change no file of the bundle.
  Manifest keyed = spec.partial_manifest();
  keyed.features.clear();
  spec.key.fields = {{"format", "2"},
                     {"outline", manifest_text(keyed)},
                     {"pinned", spec.pinned->digest()},
                     {"keep", json_text(recipe.channel.keep, -1)},
                     {"keep_unchanged", json_text(recipe.channel.keep_unchanged, -1)},
                     {"cache_stamp", release->cache_stamp}};
  for (const auto& edit : release->edits)
    spec.key.fields["edit." + sha256_of(edit.find)] = sha256_of(edit.put);
  return spec;
}

std::string ChannelSpec::fetch_command() const {
  return fmt::format("clbootstrap fetch {}@{} --from {}", recipe->name, release->version.text(), kChannel);
}

Manifest ChannelSpec::partial_manifest() const {
  const ChannelRecipe& channel = recipe->channel;
  Manifest manifest{
      .name = recipe->name,
      .title = recipe->title,
      .version = release->version.text(),
      .cache_key = key.digest(),
      .runtime = recipe->runtime,
      .library = release->library,
      .built = {.tested = true,
                .vanilla = true,
                .distribution = kChannel,

                .tool_versions = {{kChannel, pinned->digest()}}},
      .needs = {.architecture = pinned->architecture,
                .glibc = pinned->glibc.text(),
                .libraries = channel.host_libraries,
                .tools = channel.run_tools,
                .packages = channel.run_packages},
      .channel = ChannelProvenance{.restricted_by = channel.license ? channel.license->title : ""}};
  if (channel.spirv) manifest.features.emplace_back(kSpirv);
  for (const auto& package : pinned->packages) manifest.channel->packages.push_back(package.stem());
  return manifest;
}

Strings channel_hints(const Recipe& recipe, const TypedName& typed, const HostFacts& facts) {
  const ChannelRelease* release = channel_release(recipe, typed);
  if (release == nullptr || !release->pins.contains(facts.cpu.architecture.name)) return {};
  return {fmt::format("{0} has {1} {2} ready built: clbootstrap install {3}@{2} --from {0}", kChannel,
                      recipe.title, release->version.text(), recipe.name)};
}

}  // namespace clb
