// Works out the order in which programs get the platforms under each family of loaders, since a program may
// bring any of them. Only one loader is run, and the others' orders follow from their rules.
#pragma once

#include "verify/loader.hpp"

namespace clb {

// A platform with no device is left out: no program can have been using it.
struct PlatformOrder {
  // The loaders that give this order, such as "ocl-icd".
  std::string loaders;
  std::vector<Platform> platforms;
};

// Returns the order in which the probe's loader listed them.
PlatformOrder enumerated_order(const Enumeration& enumeration);
// Returns three orders. The first is enumerated_order. The second is that of the files, which the Khronos
// loader and CUDA's keep. The third is ocl-icd's: most GPUs first, then most CPUs, then most devices, and the
// order of the files among equals.
std::vector<PlatformOrder> platform_orders(const Enumeration& enumeration, const ProbeOptions& options);

bool is_same_platform(const Platform& left, const Platform& right);

struct OrderChange {
  std::string loaders;
  Platform ahead;
  Platform behind;

  // Returns a text such as "with ocl-icd, programs would get A as their first platform, in place of B".
  std::string as_first_platform() const;
};

// Returns the change if the former first platform is still listed but is no longer first.
std::optional<OrderChange> change_of_first(const PlatformOrder& before, const PlatformOrder& after);

// Returns the first case in which a loader lists a runtime from the folder `store` ahead of another vendor's
// GPU or accelerator.
std::optional<OrderChange> ahead_of_hardware(const std::vector<PlatformOrder>& orders, const fs::path& store);

}  // namespace clb
