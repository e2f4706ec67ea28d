#include "plan/site.hpp"

#include "icd/vendors.hpp"

namespace clb {

fs::path Site::registration_of(const Component& component) const {
  return component.from_distro() ? fs::path(component.package_icd) : vendors / own_icd_name(component.name);
}

}  // namespace clb
