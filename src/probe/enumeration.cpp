#include "probe/enumeration.hpp"

#include <dlfcn.h>

#include "base/text.hpp"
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

// Returns the newest OpenCL whose functions the loader has.
std::string loader_api_version() {
  for (const auto& [version, function] : {std::pair{"3.0", "clCreateBufferWithProperties"},
                                          {"2.2", "clSetProgramSpecializationConstant"},
                                          {"2.1", "clCloneKernel"},
                                          {"2.0", "clSVMAlloc"},
                                          {"1.2", "clCreateImage"}}) {
    if (dlsym(RTLD_NEXT, function) != nullptr) return version;
  }
  return "1.1";
}

// This uses the extension cl_loader_info. Asking makes the loader load the drivers.
Json loader_identity() {
  using Query = cl_int (*)(cl_uint, std::size_t, void*, std::size_t*);
  const auto query = reinterpret_cast<Query>(clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD"));
  Json identity = Json::object();
  if (query == nullptr) return identity;
  for (const auto& [key, name] : {std::pair{"version", 2U}, {"name", 3U}, {"vendor", 4U}})
    identity[key] = info_text([&, asked = name](auto... rest) { return query(asked, rest...); });
  return identity;
}

// In both descriptions a key is the name of OpenCL's constant, in lower case and without its prefix.
Json describe_platform(cl_platform_id platform) {
  const auto text = [&](cl_platform_info name) {
    return info_text([&](auto... rest) { return clGetPlatformInfo(platform, name, rest...); });
  };
  return {{"name", text(CL_PLATFORM_NAME)},
          {"vendor", text(CL_PLATFORM_VENDOR)},
          {"version", text(CL_PLATFORM_VERSION)},
          {"profile", text(CL_PLATFORM_PROFILE)},
          {"extensions", words(text(CL_PLATFORM_EXTENSIONS))},
          {"library", library_behind(platform)}};
}

const char* device_type_name(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "CPU";
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "GPU";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "custom";
}

using Queries = std::initializer_list<std::pair<const char*, cl_device_info>>;

// What the driver does not answer is left out.
template <typename Value, typename Shown = Value>
void add_values(Json& json, cl_device_id device, Queries queries) {
  for (const auto& [key, name] : queries) {
    if (const auto value = device_value<Value>(device, name)) json[key] = static_cast<Shown>(*value);
  }
}

Json describe_device(cl_device_id device) {
  Json json{{"name", device_text(device, CL_DEVICE_NAME)},
            {"type", device_type_name(device_value<cl_device_type>(device, CL_DEVICE_TYPE).value_or(0))},
            {"vendor", device_text(device, CL_DEVICE_VENDOR)},
            {"version", device_text(device, CL_DEVICE_VERSION)},
            {"opencl_c_version", device_text(device, CL_DEVICE_OPENCL_C_VERSION)},
            {"il_version", trim(device_text(device, CL_DEVICE_IL_VERSION_KHR))},
            {"driver_version", device_text(device, CL_DRIVER_VERSION)},
            {"profile", device_text(device, CL_DEVICE_PROFILE)},
            {"extensions", words(device_text(device, CL_DEVICE_EXTENSIONS))}};
  add_values<cl_uint>(json, device,
                      {{"vendor_id", CL_DEVICE_VENDOR_ID},
                       {"max_compute_units", CL_DEVICE_MAX_COMPUTE_UNITS},
                       {"max_clock_frequency", CL_DEVICE_MAX_CLOCK_FREQUENCY},
                       {"max_work_item_dimensions", CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS},
                       {"address_bits", CL_DEVICE_ADDRESS_BITS},
                       {"preferred_vector_width_float", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT},
                       {"native_vector_width_float", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT}});
  add_values<cl_ulong>(json, device,
                       {{"global_mem_size", CL_DEVICE_GLOBAL_MEM_SIZE},
                        {"global_mem_cache_size", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE},
                        {"local_mem_size", CL_DEVICE_LOCAL_MEM_SIZE},
                        {"max_mem_alloc_size", CL_DEVICE_MAX_MEM_ALLOC_SIZE},
                        {"max_constant_buffer_size", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE}});
  add_values<std::size_t>(json, device, {{"max_work_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE}});
  add_values<cl_bool, bool>(json, device,
                            {{"available", CL_DEVICE_AVAILABLE},
                             {"compiler_available", CL_DEVICE_COMPILER_AVAILABLE},
                             {"image_support", CL_DEVICE_IMAGE_SUPPORT}});
  constexpr unsigned kMaxDimensions = 64;
  std::vector<std::size_t> sizes(std::min(json.value("max_work_item_dimensions", 0U), kMaxDimensions));
  if (!sizes.empty() && clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof sizes[0],
                                        sizes.data(), nullptr) == CL_SUCCESS) {
    json["max_work_item_sizes"] = sizes;
  }
  return json;
}

}  // namespace

void emit_enumeration() {
  emit({{"loader",
         {{"library", library_holding(dlsym(RTLD_NEXT, "clGetPlatformIDs"))},
          {"api_version", loader_api_version()}}}});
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
  emit({{"loader", loader_identity()}});
}

}  // namespace clb
