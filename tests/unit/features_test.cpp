#include "base/json.hpp"
#include "bundle/manifest.hpp"
#include "support.hpp"

namespace clb {
namespace {

Manifest pocl_with(const Strings& patches) {
  return {.name = "pocl",
          .version = "6.0",
          .runtime = {.platform = "PoCL"},
          .library = "lib",
          .built = {.patches = patches},
          .needs = {.glibc = "2.36"},
          .files = {{.path = "lib"}}};
}

Strings features_once_stored_early(const Manifest& manifest) {
  Json json = Json::parse(manifest_text(manifest));
  json.erase("features");
  return parse_manifest(json.dump(), "test").features;
}

}  // namespace

TEST(Features, AreWhatTheRecipeDeclaredWhateverItsPatchesAreCalled) {
  Manifest manifest = pocl_with({"compiler-hook.patch"});
  EXPECT_THAT(parse_manifest(manifest_text(manifest), "test").features, IsEmpty());
  manifest.features = {kSpirv};
  EXPECT_THAT(parse_manifest(manifest_text(manifest), "test").features, ElementsAre(kSpirv));
}

TEST(Features, OfAnEarlyManifestFollowFromWhatThoseReleasesBuilt) {
  EXPECT_THAT(
      features_once_stored_early(pocl_with({"pocl/6.0/vectorise.patch", "pocl/6.0/link-with-ld.patch"})),
      IsEmpty());
  Manifest manifest = pocl_with({"pocl/6.0/compiler-hook.patch", "pocl/6.0/sturdy-cache.patch"});
  EXPECT_THAT(features_once_stored_early(manifest), ElementsAre(kOurCompiler));
  manifest.built.patches.emplace_back("pocl/6.0/load-in-process.patch");
  EXPECT_THAT(features_once_stored_early(manifest), ElementsAre(kOurCompiler, kSelfMendingCache));
  manifest = pocl_with({});
  manifest.channel = ChannelProvenance{};
  EXPECT_THAT(features_once_stored_early(manifest), ElementsAre(kSpirv));
}

}  // namespace clb
