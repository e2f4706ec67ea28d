#include "plan/site.hpp"

#include "plan/origin.hpp"

namespace clb {

fs::path Site::registration_of(const Component& component) const {
  return Origin::of(component).registration(component, *this);
}

}  // namespace clb
