#include "probe/library.hpp"

#include <dlfcn.h>

#include "probe/events.hpp"
#include "probe/opencl.hpp"

namespace clb {

void emit_library(const std::string& name, bool bind_now) {
  void* const handle = dlopen(name.c_str(), bind_now ? RTLD_NOW : RTLD_LAZY);
  if (handle == nullptr) return emit({{"dlerror", dlerror()}});

  enter_stage("platform");
  using Lookup = void* (*)(const char*);
  using ListPlatforms = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
  const auto lookup = reinterpret_cast<Lookup>(dlsym(handle, "clGetExtensionFunctionAddress"));
  // dlsym also searches what a library links, which may be the loader.
  if (lookup == nullptr || lookup == clGetExtensionFunctionAddress) return;
  const auto list = reinterpret_cast<ListPlatforms>(lookup("clIcdGetPlatformIDsKHR"));
  if (list == nullptr) return;
  cl_uint count = 0;
  const cl_int code = list(0, nullptr, &count);
  emit({{"platforms", code == CL_SUCCESS ? count : 0},
        {"refusal", code == CL_SUCCESS ? "" : opencl_error_name(code)}});
}

}  // namespace clb
