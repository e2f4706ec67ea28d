// Runs the kernel of kernel.cl, times it and checks its result.
// The first argument, or else OPENCL_PLATFORM, picks the platform by a part of its name or version.
// The default is PoCL, and without PoCL the first platform that has a device.
#include <CL/opencl.hpp>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// The text of kernel.cl: see embed_kernel.cmake.
extern const char kernel_source[];

namespace {

std::string lowercase(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::vector<cl::Platform> list_platforms() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw;
  }
  return platforms;
}

std::vector<cl::Device> list_devices(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices;
}

std::string describe(const cl::Platform& platform) {
  return platform.getInfo<CL_PLATFORM_NAME>() + " (" + platform.getInfo<CL_PLATFORM_VERSION>() + ")";
}

std::optional<cl::Platform> find_platform(const std::string& name) {
  for (const auto& platform : list_platforms()) {
    const bool matches = lowercase(describe(platform)).find(lowercase(name)) != std::string::npos;
    if (matches && !list_devices(platform).empty()) return platform;
  }
  return std::nullopt;
}

// `name` is empty for the default.
cl::Device pick_device(const std::string& name) {
  auto chosen = name.empty() ? find_platform("PoCL") : std::nullopt;
  if (!chosen) chosen = find_platform(name);
  if (!chosen) {
    std::string message = name.empty() ? "" : "No platform with a device matches \"" + name + "\". ";
    message += list_platforms().empty() ? "There is no OpenCL platform." : "The platforms are:";
    for (const auto& platform : list_platforms())
      message += "\n  " + describe(platform) + (list_devices(platform).empty() ? ", with no device" : "");
    throw std::runtime_error(message);
  }
  cl::Device device = list_devices(*chosen).front();
  std::cout << "Platform: " << chosen->getInfo<CL_PLATFORM_NAME>() << '\n'
            << "Device: " << device.getInfo<CL_DEVICE_NAME>() << '\n';
  return device;
}

// Prints the build log, which holds the warnings of a build that succeeds too.
cl::Program build_program(const cl::Context& context, const cl::Device& device) {
  cl::Program program(context, std::string(kernel_source));
  const auto print_log = [&] {
    const std::string text = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    if (text.find_first_not_of(" \r\n") != std::string::npos) std::cerr << "Build log:\n" << text << '\n';
  };
  try {
    program.build();
  } catch (const cl::BuildError&) {
    print_log();
    throw;
  }
  print_log();
  return program;
}

std::vector<float> run_saxpy(const cl::Device& device, float a, std::vector<float> x, std::vector<float> y) {
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device, CL_QUEUE_PROFILING_ENABLE);
  cl::Kernel kernel(build_program(context, device), "saxpy");

  const std::size_t bytes = y.size() * sizeof(float);
  const cl::Buffer x_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, x.data());
  const cl::Buffer y_buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, y.data());
  kernel.setArg(0, a);
  kernel.setArg(1, x_buffer);
  kernel.setArg(2, y_buffer);

  cl::Event run;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(y.size()), cl::NullRange, nullptr, &run);
  run.wait();
  queue.enqueueReadBuffer(y_buffer, CL_TRUE, 0, bytes, y.data());
  const cl_ulong nanoseconds =
      run.getProfilingInfo<CL_PROFILING_COMMAND_END>() - run.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  std::cout << "The kernel took " << static_cast<double>(nanoseconds) / 1e6 << " ms.\n";
  return y;
}

// What the kernel should make of one element.
float expected(float a, float x, float y) {
  return a * x + y;
}

bool check_saxpy(const cl::Device& device) {
  constexpr std::size_t count = 1 << 20;
  constexpr float a = 2;
  std::vector<float> x(count);
  std::vector<float> y(count);
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = static_cast<float>(i % 1000);
    y[i] = static_cast<float>(i % 7 + 1);
  }
  const std::vector<float> result = run_saxpy(device, a, x, y);

  for (std::size_t i = 0; i < count; ++i) {
    const float wanted = expected(a, x[i], y[i]);
    if (std::abs(result[i] - wanted) <= 1e-5F * (1 + std::abs(wanted))) continue;
    std::cerr << "Element " << i << " is " << result[i] << ", but should be " << wanted << ".\n";
    return false;
  }
  std::cout << "All " << count << " results are right.\n";
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const char* platform_name = argc > 1 ? argv[1] : std::getenv("OPENCL_PLATFORM");
    if (check_saxpy(pick_device(platform_name != nullptr ? platform_name : ""))) return EXIT_SUCCESS;
  } catch (const cl::Error& error) {
    std::cerr << error.what() << " failed with error " << error.err() << ", which CL/cl.h names\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return EXIT_FAILURE;
}
