// Hosts whose /usr is an image (rpm-ostree, bootc), so that no package can be installed on the spot.
#pragma once

#include "base/error.hpp"
#include "plan/facts.hpp"

namespace clb {

// Adds the ways to get packages, or to do without them. `missing` may be empty.
Error with_image_routes(Error error, const Strings& missing);
Error cannot_install_into_image(const Strings& missing);

}  // namespace clb
