#include "probe/timing.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "base/embedded.hpp"
#include "probe/benchmarks.hpp"
#include "probe/events.hpp"
#include "probe/kernel_runner.hpp"

namespace clb {
namespace {

// Floats are in [0, 1).
template <typename Value>
std::vector<Value> random_values(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<Value> values(count);
  for (auto& value : values) {
    if constexpr (std::is_floating_point_v<Value>) {
      value = static_cast<Value>(generator() >> 8U) / (1U << 24U);
    } else {
      value = static_cast<Value>(generator());
    }
  }
  return values;
}

// `enqueue` is passed the address at which to store its event.
template <typename Enqueue>
double milliseconds_of(const char* call, Enqueue enqueue) {
  cl_event event = nullptr;
  check_call(enqueue(&event), call);
  const Owned<cl_event> owned(event, clReleaseEvent);
  check_call(clWaitForEvents(1, &event), "clWaitForEvents");
  const auto moment = [&](cl_profiling_info name) {
    cl_ulong nanoseconds = 0;
    check_call(clGetEventProfilingInfo(event, name, sizeof nanoseconds, &nanoseconds, nullptr),
               "clGetEventProfilingInfo");
    return nanoseconds;
  };
  return static_cast<double>(moment(CL_PROFILING_COMMAND_END) - moment(CL_PROFILING_COMMAND_START)) / 1e6;
}

void compare_with_host(const Benchmark& benchmark, const Numbers& a, const Numbers& b,
                       const Numbers& results) {
  enter_stage("compare");
  for (std::size_t i = 0; i < results.size(); ++i) {
    const double expected = benchmark.expected(a, b, benchmark.n, i);
    const double allowed = benchmark.element == Element::float32 ? 1e-5 * (1 + std::abs(expected)) : 0;
    if (std::isnan(results[i]) || std::abs(results[i] - expected) > allowed) {
      throw Error("element {} is {}, but should be {}", i, results[i], expected);
    }
  }
}

template <typename Value>
void time_with(const Benchmark& benchmark, const KernelRunner& runner, const Kernel& kernel) {
  constexpr int kRounds = 16;
  const std::size_t count = benchmark.dimensions == 2 ? benchmark.n * benchmark.n : benchmark.n;
  const std::array inputs{random_values<Value>(count, 1), random_values<Value>(count, 2)};
  // The results start random too, so that a kernel that never ran cannot pass.
  std::vector<Value> results = random_values<Value>(count / benchmark.items_per_result, 3);
  const std::array buffers{runner.buffer(inputs[0]), runner.buffer(inputs[1]), runner.buffer(results)};
  kernel.set_arguments(buffers[0], buffers[1], buffers[2], static_cast<cl_int>(benchmark.n));
  const auto queue =
      create("clCreateCommandQueue", clCreateCommandQueue, clReleaseCommandQueue, runner.context(),
             runner.device(), cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});

  const std::array range{benchmark.n, benchmark.n};
  const std::array group{benchmark.group, benchmark.group};
  const auto write = [&](std::size_t which) {
    return milliseconds_of("clEnqueueWriteBuffer", [&](cl_event* event) {
      return clEnqueueWriteBuffer(queue.get(), buffers.at(which).get(), CL_FALSE, 0, count * sizeof(Value),
                                  inputs.at(which).data(), 0, nullptr, event);
    });
  };
  const auto launch = [&](cl_event* event) {
    return clEnqueueNDRangeKernel(queue.get(), kernel.get(), static_cast<cl_uint>(benchmark.dimensions),
                                  nullptr, range.data(), benchmark.group > 0 ? group.data() : nullptr, 0,
                                  nullptr, event);
  };
  const auto read = [&](cl_event* event) {
    return clEnqueueReadBuffer(queue.get(), buffers[2].get(), CL_FALSE, 0, results.size() * sizeof(Value),
                               results.data(), 0, nullptr, event);
  };
  double write_ms = std::numeric_limits<double>::infinity();
  double kernel_ms = write_ms;
  double read_ms = write_ms;
  for (int round = 0; round < kRounds; ++round) {
    write_ms = std::min(write_ms, write(0) + write(1));
    kernel_ms = std::min(kernel_ms, milliseconds_of("clEnqueueNDRangeKernel", launch));
    read_ms = std::min(read_ms, milliseconds_of("clEnqueueReadBuffer", read));
  }
  compare_with_host(benchmark, {inputs[0].begin(), inputs[0].end()}, {inputs[1].begin(), inputs[1].end()},
                    {results.begin(), results.end()});
  emit({{"times", {write_ms, kernel_ms, read_ms}}});
}

}  // namespace

void time_benchmark(const std::string& name, cl_device_id device) {
  const Benchmark& benchmark = benchmark_named(name);
  const KernelRunner runner(device);
  enter_stage("build");
  const auto program = runner.build(embedded_files().at("kernels/bench/" + name + ".cl"));
  const Kernel kernel(program.get(), name.c_str());
  const std::size_t group_size =
      benchmark.dimensions == 2 ? benchmark.group * benchmark.group : benchmark.group;
  if (group_size > runner.largest_group(kernel)) {
    return emit({{"unsupported", fmt::format("it needs work-groups of {}", group_size)}});
  }
  enter_stage("run");
  switch (benchmark.element) {
    case Element::float32:
      return time_with<cl_float>(benchmark, runner, kernel);
    case Element::uint32:
      return time_with<cl_uint>(benchmark, runner, kernel);
    case Element::uint8:
      return time_with<cl_uchar>(benchmark, runner, kernel);
  }
}

}  // namespace clb
