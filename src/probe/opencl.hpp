// OpenCL 1.2 is all that the probe calls, so that it starts under old loaders too.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/error.hpp"

namespace clb {

// Returns a text such as "CL_INVALID_VALUE (-30)".
std::string opencl_error_name(cl_int code);
// Throws "CALL failed with " and the error's name.
void check_call(cl_int code, const char* call);

// The result is empty when there is none.
std::vector<cl_platform_id> list_platforms();
std::vector<cl_device_id> list_devices(cl_platform_id platform);

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Calls a clCreate... function, whose last parameter takes the error code.
template <typename Handle, typename Function, typename... Values>
Owned<Handle> create(const char* call, Function function, cl_int (*release)(Handle), Values... values) {
  cl_int code = CL_SUCCESS;
  Handle handle = function(values..., &code);
  check_call(code, call);
  return {handle, release};
}

// Makes a clGet...Info call that gives text. The result is empty if the driver has no answer.
template <typename Query>
std::string info_text(Query query) {
  std::size_t size = 0;
  if (query(std::size_t{0}, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  if (query(size, text.data(), nullptr) != CL_SUCCESS) return "";
  return text.substr(0, text.find('\0'));
}

std::string device_text(cl_device_id device, cl_device_info name);
bool has_extension(cl_device_id device, const std::string& name);

// Returns nothing if the driver has no answer.
template <typename Value>
std::optional<Value> device_value(cl_device_id device, cl_device_info name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
  if (clGetDeviceInfo(device, name, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

}  // namespace clb
