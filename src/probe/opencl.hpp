// OpenCL 1.2 is all that the probe calls, so that it starts under old loaders too.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "base/error.hpp"

namespace clb {

// "CL_INVALID_VALUE (-30)"
std::string opencl_error_name(cl_int code);
// Throws "CALL failed with " and the error's name.
void check_call(cl_int code, const char* call);

// Empty when there is none.
std::vector<cl_platform_id> list_platforms();
std::vector<cl_device_id> list_devices(cl_platform_id platform);

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// For the clGet...Info calls that give text. Empty if the driver has no answer.
template <typename Query>
std::string info_text(Query query) {
  std::size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  if (query(size, text.data(), nullptr) != CL_SUCCESS) return "";
  return text.substr(0, text.find('\0'));
}

}  // namespace clb
