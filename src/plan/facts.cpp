#include "plan/facts.hpp"

namespace clb {

const LoaderPackage* HostFacts::loader_package() const {
  if (packages == nullptr) return nullptr;
  const auto& loaders = distribution.family->loaders;
  for (const auto& loader : loaders) {
    if (packages->inventory().provider_of(loader.package)) return &loader;
  }
  return &loaders.front();
}

}  // namespace clb
