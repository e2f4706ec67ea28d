// Infers the features of bundles that were stored before recipes declared them.
#pragma once

#include "bundle/manifest.hpp"

namespace clb {

// Call it for a manifest that has no `features` key.
Strings infer_legacy_features(const Manifest& manifest);

}  // namespace clb
