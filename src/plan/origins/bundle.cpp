// This origin serves `import` and `use`, which are given a finished bundle.
#include "plan/origins/origins.hpp"

namespace clb {
namespace {

class BundleOrigin final : public StoreOrigin {
 public:
  BundleOrigin() : StoreOrigin({.name = "bundle"}) {}

  Resolution resolve(const OriginRequest& request) const override {
    return resolve_existing(*request.bundle, request.facts);
  }
};

}  // namespace

const Origin& bundle_origin() {
  static const BundleOrigin origin;
  return origin;
}

}  // namespace clb
