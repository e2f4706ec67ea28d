#pragma once

#include "plan/origin.hpp"

namespace clb {

const Origin& source_origin();
const Origin& bundle_origin();
const Origin& channel_origin();
const Origin& distro_origin();

// What the origins that end in the store have in common: everything but how they come by their bundle.
class StoreOrigin : public Origin {
 public:
  using Origin::Origin;

  fs::path registration(const Component& runtime, const Site& site) const final;
  std::string library_name(const Component& runtime, const Site& site) const final;
  std::optional<fs::path> library(const Component& runtime, const Site& site) const final;
  std::string arrival(const Component& component, const Site& site) const final;
  std::string departure(const Component& runtime, const Site& site) const final;

 protected:
  // Throws unless this machine can run it.
  static Supply supply_existing(const ExistingBuild& build, const HostFacts& facts);
};

}  // namespace clb
