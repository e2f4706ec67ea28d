// On a host whose /usr is an image (rpm-ostree, bootc), no package can be installed directly.
#pragma once

#include "base/error.hpp"
#include "plan/facts.hpp"

namespace clb {

// Adds hints on how to get packages into the image, or to do without them. `missing` may be empty.
Error with_image_hints(Error error, const Strings& missing);
Error cannot_install_into_image(const Strings& missing);

}  // namespace clb
