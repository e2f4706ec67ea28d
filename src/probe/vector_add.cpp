#include "probe/vector_add.hpp"

#include <array>

#include "base/embedded.hpp"
#include "probe/events.hpp"

namespace clb {
namespace {

Owned<cl_program> build_program(cl_context context, cl_device_id device, std::string_view source) {
  const char* text = source.data();
  const std::size_t length = source.size();
  cl_int code = CL_SUCCESS;
  Owned<cl_program> program(clCreateProgramWithSource(context, 1, &text, &length, &code), clReleaseProgram);
  check_call(code, "clCreateProgramWithSource");
  code = clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr);
  if (code != CL_SUCCESS) {
    throw Error("clBuildProgram failed with {}", opencl_error_name(code))
        .quoting(info_text([&](auto... rest) {
          return clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, rest...);
        }));
  }
  return program;
}

}  // namespace

void check_vector_add(cl_device_id device) {
  // Small integers, so every sum is exact. The output starts wrong, so a kernel that never ran cannot pass.
  constexpr std::size_t kCount = 65536;
  std::array<std::vector<float>, 3> arrays;
  auto& [left, right, sum] = arrays;
  for (std::size_t i = 0; i < kCount; ++i) {
    left.push_back(static_cast<float>(i));
    right.push_back(static_cast<float>(3 * i + 1));
    sum.push_back(-1.0F);
  }

  cl_int code = CL_SUCCESS;
  const Owned<cl_context> context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code),
                                  clReleaseContext);
  check_call(code, "clCreateContext");
  const Owned<cl_command_queue> queue(clCreateCommandQueue(context.get(), device, 0, &code),
                                      clReleaseCommandQueue);
  check_call(code, "clCreateCommandQueue");

  enter_stage("build");
  const auto program = build_program(context.get(), device, embedded_files().at("kernels/vector_add.cl"));
  const Owned<cl_kernel> kernel(clCreateKernel(program.get(), "vector_add", &code), clReleaseKernel);
  check_call(code, "clCreateKernel");

  enter_stage("run");
  constexpr std::size_t kBytes = kCount * sizeof(float);
  std::vector<Owned<cl_mem>> buffers;
  for (auto& array : arrays) {
    cl_mem buffer =
        clCreateBuffer(context.get(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, kBytes, array.data(), &code);
    check_call(code, "clCreateBuffer");
    check_call(clSetKernelArg(kernel.get(), static_cast<cl_uint>(buffers.size()), sizeof(cl_mem), &buffer),
               "clSetKernelArg");
    buffers.emplace_back(buffer, clReleaseMemObject);
  }
  check_call(
      clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &kCount, nullptr, 0, nullptr, nullptr),
      "clEnqueueNDRangeKernel");
  check_call(clEnqueueReadBuffer(queue.get(), buffers.back().get(), CL_TRUE, 0, kBytes, sum.data(), 0,
                                 nullptr, nullptr),
             "clEnqueueReadBuffer");

  enter_stage("compare");
  for (std::size_t i = 0; i < kCount; ++i) {
    if (sum[i] != left[i] + right[i])
      throw Error("element {} is {}, but should be {}", i, sum[i], left[i] + right[i]);
  }
}

}  // namespace clb
