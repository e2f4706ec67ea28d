// import and use
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

class BundleOrigin final : public StoreOrigin {
 public:
  BundleOrigin() : StoreOrigin({.name = "bundle"}) {}

  Supply supply(const Request& request) const override {
    return supply_existing(*request.bundle, request.facts);
  }
};

}  // namespace

const Origin& bundle_origin() {
  static const BundleOrigin origin;
  return origin;
}

}  // namespace clb
