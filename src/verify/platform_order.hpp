// The order in which programs get the platforms, under each family of loaders. Only one loader is surveyed,
// and the others' orders are worked out from their rules, since a program may bring any of them.
#pragma once

#include "verify/loader.hpp"

namespace clb {

// A platform with no device is left out: no program can have been using it.
struct PlatformOrder {
  // "ocl-icd"
  std::string loaders;
  std::vector<Platform> platforms;
};

// As surveyed.
PlatformOrder surveyed_order(const Survey& survey);
// That one; the order of the files, which the Khronos loader and CUDA's keep; and ocl-icd's, which puts most
// GPUs first, then most CPUs, then most devices, and keeps the order of the files among equals.
std::vector<PlatformOrder> platform_orders(const Survey& survey, const ProbeOptions& options);

bool is_same_platform(const Platform& left, const Platform& right);

struct Overtaking {
  std::string loaders;
  Platform ahead;
  Platform behind;

  // "with ocl-icd, programs would get A as their first platform, in place of B"
  std::string as_first_platform() const;
};

// If what was the first platform is still listed, and no longer first.
std::optional<Overtaking> change_of_first(const PlatformOrder& before, const PlatformOrder& after);

// If some loader lists a runtime from the folder `store` ahead of another's GPU or accelerator.
std::optional<Overtaking> ahead_of_hardware(const std::vector<PlatformOrder>& orders, const fs::path& store);

}  // namespace clb
