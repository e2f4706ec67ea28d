#include "probe/kernel_runner.hpp"

#include <dlfcn.h>

namespace clb {

Kernel::Kernel(cl_program program, const char* name)
    : kernel_(create("clCreateKernel", clCreateKernel, clReleaseKernel, program, name)) {}

void Kernel::set_bytes(cl_uint index, std::size_t size, const void* value) const {
  check_call(clSetKernelArg(get(), index, size, value), "clSetKernelArg");
}

void Kernel::set(cl_uint index, const Owned<cl_mem>& memory) const {
  cl_mem handle = memory.get();
  set_bytes(index, sizeof(cl_mem), &handle);
}

KernelRunner::KernelRunner(cl_device_id device)
    : device_(device),
      context_(create("clCreateContext", clCreateContext, clReleaseContext, nullptr, 1U, &device, nullptr,
                      nullptr)),
      queue_(create("clCreateCommandQueue", clCreateCommandQueue, clReleaseCommandQueue, context(), device,
                    0U)) {}

Owned<cl_program> KernelRunner::build(std::string_view source, const std::string& options) const {
  const char* text = source.data();
  const std::size_t length = source.size();
  return built(create("clCreateProgramWithSource", clCreateProgramWithSource, clReleaseProgram, context(), 1U,
                      &text, &length),
               options);
}

Owned<cl_program> KernelRunner::build_spirv(std::string_view module, const std::string& options) const {
  // The loader's function is from OpenCL 2.1, and an older platform has only the extension's.
  void* function = clGetExtensionFunctionAddressForPlatform(
      device_value<cl_platform_id>(device_, CL_DEVICE_PLATFORM).value_or(nullptr),
      "clCreateProgramWithILKHR");
  if (function == nullptr) function = dlsym(RTLD_DEFAULT, "clCreateProgramWithIL");
  if (function == nullptr) throw Error("neither the loader nor the platform has clCreateProgramWithIL");
  using FromIl = cl_program (*)(cl_context, const void*, std::size_t, cl_int*);
  return built(create("clCreateProgramWithIL", reinterpret_cast<FromIl>(function), clReleaseProgram,
                      context(), module.data(), module.size()),
               options);
}

Owned<cl_program> KernelRunner::built(Owned<cl_program> program, const std::string& options) const {
  const cl_int code = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS)
    throw Error("clBuildProgram failed with {}", opencl_error_name(code)).quoting(build_log(program.get()));
  return program;
}

std::string KernelRunner::build_log(cl_program program) const {
  return info_text(
      [&](auto... rest) { return clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, rest...); });
}

std::size_t KernelRunner::largest_group(const Kernel& kernel) const {
  std::size_t size = 0;
  check_call(
      clGetKernelWorkGroupInfo(kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
      "clGetKernelWorkGroupInfo");
  return size;
}

Owned<cl_mem> KernelRunner::buffer_of(const void* contents, std::size_t bytes) const {
  return create("clCreateBuffer", clCreateBuffer, clReleaseMemObject, context(),
                cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR}, bytes, const_cast<void*>(contents));
}

void KernelRunner::launch(const Kernel& kernel, const std::vector<std::size_t>& range,
                          const std::vector<std::size_t>& group) const {
  check_call(
      clEnqueueNDRangeKernel(queue(), kernel.get(), static_cast<cl_uint>(range.size()), nullptr, range.data(),
                             group.empty() ? nullptr : group.data(), 0, nullptr, nullptr),
      "clEnqueueNDRangeKernel");
}

void KernelRunner::read_bytes(cl_mem buffer, void* into, std::size_t bytes) const {
  check_call(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, bytes, into, 0, nullptr, nullptr),
             "clEnqueueReadBuffer");
}

}  // namespace clb
