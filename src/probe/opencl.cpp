#include "probe/opencl.hpp"

#include <map>

#include "base/text.hpp"

namespace clb {

std::string opencl_error_name(cl_int code) {
#define CLB_NAMED(constant) \
  { constant, #constant }
  static const std::map<cl_int, const char*> names{CLB_NAMED(CL_DEVICE_NOT_FOUND),
                                                   CLB_NAMED(CL_DEVICE_NOT_AVAILABLE),
                                                   CLB_NAMED(CL_COMPILER_NOT_AVAILABLE),
                                                   CLB_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                                   CLB_NAMED(CL_OUT_OF_RESOURCES),
                                                   CLB_NAMED(CL_OUT_OF_HOST_MEMORY),
                                                   CLB_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
                                                   CLB_NAMED(CL_MEM_COPY_OVERLAP),
                                                   CLB_NAMED(CL_IMAGE_FORMAT_MISMATCH),
                                                   CLB_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                                   CLB_NAMED(CL_BUILD_PROGRAM_FAILURE),
                                                   CLB_NAMED(CL_MAP_FAILURE),
                                                   CLB_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                                   CLB_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                                   CLB_NAMED(CL_COMPILE_PROGRAM_FAILURE),
                                                   CLB_NAMED(CL_LINKER_NOT_AVAILABLE),
                                                   CLB_NAMED(CL_LINK_PROGRAM_FAILURE),
                                                   CLB_NAMED(CL_DEVICE_PARTITION_FAILED),
                                                   CLB_NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
                                                   CLB_NAMED(CL_INVALID_VALUE),
                                                   CLB_NAMED(CL_INVALID_DEVICE_TYPE),
                                                   CLB_NAMED(CL_INVALID_PLATFORM),
                                                   CLB_NAMED(CL_INVALID_DEVICE),
                                                   CLB_NAMED(CL_INVALID_CONTEXT),
                                                   CLB_NAMED(CL_INVALID_QUEUE_PROPERTIES),
                                                   CLB_NAMED(CL_INVALID_COMMAND_QUEUE),
                                                   CLB_NAMED(CL_INVALID_HOST_PTR),
                                                   CLB_NAMED(CL_INVALID_MEM_OBJECT),
                                                   CLB_NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                                   CLB_NAMED(CL_INVALID_IMAGE_SIZE),
                                                   CLB_NAMED(CL_INVALID_SAMPLER),
                                                   CLB_NAMED(CL_INVALID_BINARY),
                                                   CLB_NAMED(CL_INVALID_BUILD_OPTIONS),
                                                   CLB_NAMED(CL_INVALID_PROGRAM),
                                                   CLB_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                                                   CLB_NAMED(CL_INVALID_KERNEL_NAME),
                                                   CLB_NAMED(CL_INVALID_KERNEL_DEFINITION),
                                                   CLB_NAMED(CL_INVALID_KERNEL),
                                                   CLB_NAMED(CL_INVALID_ARG_INDEX),
                                                   CLB_NAMED(CL_INVALID_ARG_VALUE),
                                                   CLB_NAMED(CL_INVALID_ARG_SIZE),
                                                   CLB_NAMED(CL_INVALID_KERNEL_ARGS),
                                                   CLB_NAMED(CL_INVALID_WORK_DIMENSION),
                                                   CLB_NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                                   CLB_NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                                   CLB_NAMED(CL_INVALID_GLOBAL_OFFSET),
                                                   CLB_NAMED(CL_INVALID_EVENT_WAIT_LIST),
                                                   CLB_NAMED(CL_INVALID_EVENT),
                                                   CLB_NAMED(CL_INVALID_OPERATION),
                                                   CLB_NAMED(CL_INVALID_GL_OBJECT),
                                                   CLB_NAMED(CL_INVALID_BUFFER_SIZE),
                                                   CLB_NAMED(CL_INVALID_MIP_LEVEL),
                                                   CLB_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                                                   CLB_NAMED(CL_INVALID_PROPERTY),
                                                   CLB_NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
                                                   CLB_NAMED(CL_INVALID_COMPILER_OPTIONS),
                                                   CLB_NAMED(CL_INVALID_LINKER_OPTIONS),
                                                   CLB_NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
                                                   CLB_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
  const auto found = names.find(code);
  return found == names.end() ? fmt::format("error {}", code) : fmt::format("{} ({})", found->second, code);
}

void check_call(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw Error("{} failed with {}", call, opencl_error_name(code));
}

std::vector<cl_platform_id> list_platforms() {
  cl_uint count = 0;
  const cl_int code = clGetPlatformIDs(0, nullptr, &count);
  if (code == CL_PLATFORM_NOT_FOUND_KHR) return {};
  check_call(code, "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) check_call(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  return platforms;
}

std::vector<cl_device_id> list_devices(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (code == CL_DEVICE_NOT_FOUND) return {};
  check_call(code, "clGetDeviceIDs");
  std::vector<cl_device_id> devices(count);
  if (count > 0)
    check_call(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
               "clGetDeviceIDs");
  return devices;
}

std::string device_text(cl_device_id device, cl_device_info name) {
  return info_text([&](auto... rest) { return clGetDeviceInfo(device, name, rest...); });
}

bool has_extension(cl_device_id device, const std::string& name) {
  return has(words(device_text(device, CL_DEVICE_EXTENSIONS)), name);
}

}  // namespace clb
