#include "probe/survey.hpp"

#include <dlfcn.h>

#include "probe/events.hpp"
#include "probe/opencl.hpp"

namespace clb {
namespace {

std::string library_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

// Under cl_khr_icd a platform starts with a pointer to its table of functions, whose second is
// clGetPlatformInfo.
std::string library_behind(cl_platform_id platform) {
  void* const* table = *reinterpret_cast<void* const* const*>(platform);
  const std::string by_function = library_holding(table[1]);
  return by_function.empty() ? library_holding(table) : by_function;
}

Json describe_platform(cl_platform_id platform) {
  const auto text = [&](cl_platform_info name) {
    return info_text([&](auto... rest) { return clGetPlatformInfo(platform, name, rest...); });
  };
  return {{"name", text(CL_PLATFORM_NAME)},
          {"version", text(CL_PLATFORM_VERSION)},
          {"library", library_behind(platform)}};
}

Json describe_device(cl_device_id device) {
  const auto text = [&](cl_device_info name) {
    return info_text([&](auto... rest) { return clGetDeviceInfo(device, name, rest...); });
  };
  const auto number = [&](cl_device_info name, auto value) {
    clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
    return value;
  };
  const auto type = number(CL_DEVICE_TYPE, cl_device_type{});
  const char* type_name = (type & CL_DEVICE_TYPE_CPU) != 0           ? "CPU"
                          : (type & CL_DEVICE_TYPE_GPU) != 0         ? "GPU"
                          : (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator"
                                                                     : "custom";
  return {{"name", text(CL_DEVICE_NAME)},
          {"type", type_name},
          {"version", text(CL_DEVICE_VERSION)},
          {"compute_units", number(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{})},
          {"global_memory", number(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{})}};
}

}  // namespace

void emit_survey() {
  emit({{"loader", {{"library", library_holding(dlsym(RTLD_NEXT, "clGetPlatformIDs"))}}}});
  enter_stage("platform");
  for (auto* platform : list_platforms()) {
    enter_stage("platform");
    emit({{"platform", describe_platform(platform)}});
    enter_stage("device");
    try {
      for (auto* device : list_devices(platform)) emit({{"device", describe_device(device)}});
    } catch (const Error& error) {
      emit({{"device_error", error.what()}});
    }
  }
}

}  // namespace clb
