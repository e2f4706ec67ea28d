#include "bundle/legacy_features.hpp"

namespace clb {

Strings infer_legacy_features(const Manifest& manifest) {
  if (manifest.channel)
    return manifest.name == "pocl" || manifest.name == "intel" ? Strings{kSpirv} : Strings{};
  // Only file names are compared, since earlier releases kept the patches in various folders.
  Strings patches;
  for (const fs::path patch : manifest.built.patches) patches.push_back(patch.filename());
  Strings features;
  if (has(patches, "compiler-hook.patch")) features.emplace_back(kOurCompiler);
  if (has(patches, "load-in-process.patch") && has(patches, "sturdy-cache.patch"))
    features.emplace_back(kSelfMendingCache);
  return features;
}

}  // namespace clb
