#pragma once

#include "plan/origin.hpp"

namespace clb {

const Origin& source_origin();
const Origin& bundle_origin();
const Origin& channel_origin();
const Origin& distro_origin();

// The base of the origins that install into the store. They differ only in how they get their bundle.
class StoreOrigin : public Origin {
 public:
  using Origin::Origin;

  fs::path registration(const Component& runtime, const InstallLayout& layout) const final;
  std::string library_name(const Component& runtime, const InstallLayout& layout) const final;
  std::optional<fs::path> library(const Component& runtime, const InstallLayout& layout) const final;
  std::string describe_activation(const Component& component, const InstallLayout& layout) const final;
  std::string describe_deactivation(const Component& runtime, const InstallLayout& layout) const final;

 protected:
  // Throws unless this machine can run the build.
  static Resolution resolve_existing(const ExistingBuild& build, const HostFacts& facts);
};

}  // namespace clb
