// The migration of manifests that were stored before recipes declared their features.
#pragma once

#include "bundle/manifest.hpp"

namespace clb {

// For a manifest with no `features`.
Strings features_of_early_manifest(const Manifest& manifest);

}  // namespace clb
