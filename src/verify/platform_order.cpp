#include "verify/platform_order.hpp"

#include <fmt/format.h>

#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

std::ptrdiff_t devices_of_type(const Platform& platform, const char* type) {
  return std::ranges::count(platform.devices, type, &Device::type);
}

}  // namespace

PlatformOrder enumerated_order(const Enumeration& enumeration) {
  PlatformOrder order{"the loader " + enumeration.loader.string(), enumeration.platforms};
  std::erase_if(order.platforms, [](const Platform& platform) { return platform.devices.empty(); });
  return order;
}

std::vector<PlatformOrder> platform_orders(const Enumeration& enumeration, const ProbeOptions& options) {
  const PlatformOrder enumerated = enumerated_order(enumeration);
  if (enumerated.platforms.size() < 2) return {enumerated, enumerated, enumerated};
  const std::vector<DriverSource> sources = sources_of_platforms(enumeration, options);
  const IcdList icd_list = list_icds(read_loader_rules(enumeration.loader), options.environment);

  PlatformOrder by_file{"the Khronos loader or CUDA's", enumerated.platforms};
  std::ranges::stable_sort(by_file.platforms, {}, [&](const Platform& platform) {
    const auto source =
        std::ranges::find(icd_list.sources, sources[platform.index].origin(), &DriverSource::origin);
    return source == icd_list.sources.end() ? -1 : source - icd_list.sources.begin();
  });
  PlatformOrder by_devices{"ocl-icd", by_file.platforms};
  std::ranges::stable_sort(by_devices.platforms, std::greater{}, [](const Platform& platform) {
    return std::tuple(devices_of_type(platform, "GPU"), devices_of_type(platform, "CPU"),
                      platform.devices.size());
  });
  return {enumerated, by_file, by_devices};
}

bool is_same_platform(const Platform& left, const Platform& right) {
  return left.library == right.library && left.name == right.name;
}

std::string OrderChange::as_first_platform() const {
  return fmt::format("with {}, programs would get {} as their first platform, in place of {}", loaders,
                     ahead.name, behind.name);
}

std::optional<OrderChange> change_of_first(const PlatformOrder& before, const PlatformOrder& after) {
  if (before.platforms.empty()) return std::nullopt;
  const auto now = std::ranges::find_if(after.platforms, [&](const Platform& platform) {
    return is_same_platform(platform, before.platforms.front());
  });
  if (now == after.platforms.begin() || now == after.platforms.end()) return std::nullopt;
  return OrderChange{after.loaders, after.platforms.front(), *now};
}

std::optional<OrderChange> ahead_of_hardware(const std::vector<PlatformOrder>& orders,
                                             const fs::path& store) {
  const auto is_ours = [&](const Platform& platform) {
    return is_within(platform.library, real_path(store));
  };
  for (const auto& order : orders) {
    const auto ours = std::ranges::find_if(order.platforms, is_ours);
    const auto hardware = std::find_if(ours, order.platforms.end(), [&](const Platform& platform) {
      return !is_ours(platform) && devices_of_type(platform, "CPU") < std::ssize(platform.devices);
    });
    if (hardware != order.platforms.end()) return OrderChange{order.loaders, *ours, *hardware};
  }
  return std::nullopt;
}

}  // namespace clb
