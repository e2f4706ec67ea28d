#include "bundle/early_features.hpp"

namespace clb {

Strings features_of_early_manifest(const Manifest& manifest) {
  if (manifest.channel)
    return manifest.name == "pocl" || manifest.name == "intel" ? Strings{kSpirv} : Strings{};
  // The patches have lain in several folders.
  Strings patches;
  for (const fs::path patch : manifest.built.patches) patches.push_back(patch.filename());
  Strings features;
  if (has(patches, "compiler-hook.patch")) features.emplace_back(kOurCompiler);
  if (has(patches, "load-in-process.patch") && has(patches, "sturdy-cache.patch"))
    features.emplace_back(kSelfMendingCache);
  return features;
}

}  // namespace clb
