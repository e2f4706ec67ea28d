#include "plan/origin.hpp"

#include "plan/origins/origins.hpp"

namespace clb {

const Origin& Origin::for_request(const Request& request) {
  if (request.bundle) return bundle_origin();
  const std::string& from = request.options.from;
  const bool packaged = from.empty() ? request.recipe->releases.empty() : from == distro_origin().name();
  return packaged ? distro_origin() : source_origin();
}

// A bundle was built from source somewhere, and the store does not remember where.
const Origin& Origin::of(const Component& component) {
  return component.package.empty() ? source_origin() : distro_origin();
}

}  // namespace clb
