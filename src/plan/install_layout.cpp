#include "plan/install_layout.hpp"

#include "plan/origin.hpp"

namespace clb {

fs::path InstallLayout::registration_of(const Component& component) const {
  return Origin::of(component).registration(component, *this);
}

}  // namespace clb
