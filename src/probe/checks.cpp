#include "probe/checks.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "probe/events.hpp"
#include "probe/kernel_runner.hpp"

namespace clb {
namespace {

// Every output starts wrong, so a kernel that never ran cannot pass.
constexpr std::size_t kItems = 4096;

template <typename Element, typename Formula>
std::vector<Element> sequence(std::size_t count, Formula formula) {
  std::vector<Element> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) values.push_back(static_cast<Element>(formula(i)));
  return values;
}

template <typename Element, typename Formula>
void compare(const std::vector<Element>& results, Formula formula) {
  enter_stage("compare");
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const auto expected = static_cast<Element>(formula(i)); results[i] != expected)
      throw Error("element {} is {}, but should be {}", i, results[i], expected);
  }
}

// The inputs are small integers, so every sum is exact.
void check_vector_add(const KernelRunner& runner, const Kernel& kernel) {
  constexpr std::size_t kCount = 65536;
  std::vector<float> sums(kCount, -1);
  const auto left = runner.buffer(sequence<float>(kCount, [](std::size_t i) { return i; }));
  const auto right = runner.buffer(sequence<float>(kCount, [](std::size_t i) { return 3 * i + 1; }));
  const auto out = runner.buffer(sums);
  kernel.set_arguments(left, right, out);
  runner.launch(kernel, {kCount});
  runner.read(out, sums);
  compare(sums, [](std::size_t i) { return 4 * i + 1; });
}

void check_local_memory(const KernelRunner& runner, const Kernel& kernel) {
  const std::size_t group = std::bit_floor(std::clamp<std::size_t>(runner.largest_group(kernel), 1, 64));
  std::vector<cl_int> sums(kItems / group, -1);
  const auto in = runner.buffer(sequence<cl_int>(kItems, [](std::size_t i) { return i; }));
  const auto out = runner.buffer(sums);
  kernel.set_arguments(in, out, LocalMemory{group * sizeof(cl_int)});
  runner.launch(kernel, {kItems}, {group});
  runner.read(out, sums);
  compare(sums, [&](std::size_t i) { return i * group * group + group * (group - 1) / 2; });
}

void check_atomics(const KernelRunner& runner, const Kernel& kernel) {
  std::vector<cl_int> totals(4, 0);
  const auto out = runner.buffer(totals);
  kernel.set_arguments(out);
  runner.launch(kernel, {kItems});
  runner.read(out, totals);
  compare(totals, [](std::size_t i) {
    return std::array{kItems, kItems * (kItems - 1) / 2, kItems - 1, kItems}[i];
  });
}

// The results are exact in a double's 53 bits, and not in a float's 24.
void check_doubles(const KernelRunner& runner, const Kernel& kernel) {
  const auto input = [](std::size_t i) { return 1 + std::ldexp(static_cast<double>(i), -40); };
  std::vector<double> results(kItems, -1);
  const auto in = runner.buffer(sequence<double>(kItems, input));
  const auto out = runner.buffer(results);
  kernel.set_arguments(in, out);
  runner.launch(kernel, {kItems});
  runner.read(out, results);
  compare(results, [&](std::size_t i) { return 3 * input(i) + 0.5; });
}

// The inputs are the half values from 1 up to 16. Doubling one adds one to its exponent.
void check_halves(const KernelRunner& runner, const Kernel& kernel) {
  constexpr std::size_t kOne = 0x3C00;
  constexpr std::size_t kExponentStep = 0x400;
  std::vector<cl_half> results(kItems, 0);
  const auto in = runner.buffer(sequence<cl_half>(kItems, [](std::size_t i) { return kOne + i; }));
  const auto out = runner.buffer(results);
  kernel.set_arguments(in, out);
  runner.launch(kernel, {kItems});
  runner.read(out, results);
  compare(results, [](std::size_t i) { return kOne + i + kExponentStep; });
}

void check_images(const KernelRunner& runner, const Kernel& kernel) {
  constexpr std::size_t kSide = 32;
  constexpr std::size_t kChannels = 4;
  const auto image = [&](cl_mem_flags access, std::vector<float>& pixels) {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    return create("clCreateImage2D", clCreateImage2D, clReleaseMemObject, runner.context(),
                  access | CL_MEM_COPY_HOST_PTR, &format, kSide, kSide, 0U, pixels.data());
  };
  auto pixels = sequence<float>(kSide * kSide * kChannels, [](std::size_t i) { return i; });
  std::vector<float> results(pixels.size(), -1);
  const auto in = image(CL_MEM_READ_ONLY, pixels);
  const auto out = image(CL_MEM_WRITE_ONLY, results);
  kernel.set_arguments(in, out);
  runner.launch(kernel, {kSide, kSide});
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{kSide, kSide, 1};
  check_call(clEnqueueReadImage(runner.queue(), out.get(), CL_TRUE, origin.data(), region.data(), 0, 0,
                                results.data(), 0, nullptr, nullptr),
             "clEnqueueReadImage");
  compare(results, [](std::size_t i) {
    const std::size_t pixel = i / kChannels;
    return (pixel % kSide * kSide + pixel / kSide) * kChannels + i % kChannels;
  });
}

void check_maths(const KernelRunner& runner, const Kernel& kernel) {
  struct Function {
    const char* name;
    double (*reference)(double);
    // The error that the specification allows in its laxer, embedded profile.
    double ulps;
  };
  // They are in the kernel's order.
  static const std::vector<Function> functions{{"exp", [](double x) { return std::exp(x); }, 4},
                                               {"log", [](double x) { return std::log(x); }, 4},
                                               {"sin", [](double x) { return std::sin(x); }, 4},
                                               {"sqrt", [](double x) { return std::sqrt(x); }, 4},
                                               {"pow", [](double x) { return std::pow(x, 2.5); }, 16},
                                               {"fmod", [](double x) { return std::fmod(x, 0.75); }, 0},
                                               {"fma", [](double x) { return x * x + 1; }, 0},
                                               {"round", [](double x) { return std::round(x); }, 0}};
  const auto inputs = sequence<float>(kItems, [](std::size_t i) { return static_cast<double>(i + 1) / 256; });
  std::vector<float> results(kItems * functions.size(), NAN);
  const auto in = runner.buffer(inputs);
  const auto out = runner.buffer(results);
  kernel.set_arguments(in, out);
  runner.launch(kernel, {kItems});
  runner.read(out, results);
  enter_stage("compare");
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Function& function = functions[i % functions.size()];
    const float input = inputs[i / functions.size()];
    const double expected = function.reference(input);
    const float magnitude = std::abs(static_cast<float>(expected));
    const double ulp = std::nextafter(magnitude, INFINITY) - magnitude;
    // The test is negated so that NaN fails.
    if (!(std::abs(results[i] - expected) <= std::max(function.ulps, 0.5) * ulp))
      throw Error("{} of {} is {}, but should be {}", function.name, input, results[i], expected);
  }
}

// The result is empty if the device has what the check needs.
std::string lacking_for(const std::string& check, cl_device_id device) {
  if (check == "doubles" && !has_extension(device, "cl_khr_fp64")) return "the device lacks cl_khr_fp64";
  if (check == "images" && device_value<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != cl_bool{CL_TRUE})
    return "the device has no images";
  if (check == "atomics" && device_text(device, CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 1.0"))
    return "OpenCL C 1.0 has no atomics";
  return "";
}

}  // namespace

void run_check(const std::string& name, cl_device_id device) {
  static const std::map<std::string, void (*)(const KernelRunner&, const Kernel&)> checks{
      {"vector_add", check_vector_add},
      {"local_memory", check_local_memory},
      {"atomics", check_atomics},
      {"doubles", check_doubles},
      {"halves", check_halves},
      {"images", check_images},
      {"maths", check_maths}};
  if (!checks.contains(name)) throw Error("there is no check named {}", name);
  if (const std::string lacking = lacking_for(name, device); !lacking.empty())
    return emit({{"unsupported", lacking}});
  const KernelRunner runner(device);
  enter_stage("build");
  // The kernel cannot test the compiler's cl_khr_fp16 macro, since Oclgrind defines it without having such
  // arithmetic.
  const auto program = runner.build(embedded_files().at("kernels/" + name + ".cl"),
                                    has_extension(device, "cl_khr_fp16") ? "-DHALF_ARITHMETIC" : "");
  const Kernel kernel(program.get(), name.c_str());
  enter_stage("run");
  checks.at(name)(runner, kernel);
}

}  // namespace clb
