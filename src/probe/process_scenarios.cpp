#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "probe/scenarios.hpp"

namespace clb::known {
namespace {

template <typename Action>
void expect_refusal(const char* what, Action action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
  throw Error("{} gave no error code", what);
}

void undefined_function(const KernelRunner& runner) {
  expect_refusal("a call of an undefined function", [&] {
    runner.build("int missing(void); kernel void k(global int* out) { *out = missing(); }");
  });
}

void too_much_local_memory(const KernelRunner& runner) {
  const auto program =
      runner.build("kernel void k(global int* out, local int* cells) { cells[*out] = 1; *out = *cells; }");
  const Kernel kernel(program.get(), "k");
  std::vector values{0};
  const auto out = runner.buffer(values);
  expect_refusal("a launch with 16 times the device's local memory", [&] {
    kernel.set_arguments(
        out, LocalMemory{16 * device_value<cl_ulong>(runner.device(), CL_DEVICE_LOCAL_MEM_SIZE).value_or(0)});
    runner.launch(kernel, {1});
    runner.read(out, values);
  });
}

void buffer_in_place_of_an_image(const KernelRunner& runner) {
  if (device_value<cl_bool>(runner.device(), CL_DEVICE_IMAGE_SUPPORT) != CL_TRUE) return;
  const auto program = runner.build("kernel void k(read_only image2d_t image) {}");
  const auto buffer = runner.buffer(std::vector{0});
  expect_refusal("a buffer as an image argument", [&] { Kernel(program.get(), "k").set_arguments(buffer); });
}

std::size_t resident_mib() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::size_t>(getpagesize()) >> 20U;
}

void sparse_buffer(const KernelRunner& runner) {
  constexpr std::size_t kTouched = 64;
  constexpr std::size_t kMib = 2 * kTouched;
  const auto program = runner.build("kernel void k(global char* out) { out[get_global_id(0) << 21] = 1; }");
  const Kernel kernel(program.get(), "k");
  const auto touch = [&](std::size_t count) {
    auto buffer = create("clCreateBuffer", clCreateBuffer, clReleaseMemObject, runner.context(),
                         cl_mem_flags{CL_MEM_READ_WRITE}, count << 21U, nullptr);
    kernel.set_arguments(buffer);
    runner.launch(kernel, {count}, {1});
    check_call(clFinish(runner.queue()), "clFinish");
    return buffer;
  };
  touch(1);
  const std::size_t before = resident_mib();
  const auto buffer = touch(kTouched);
  if (resident_mib() > before + kMib / 2)
    throw Error("{} bytes of a buffer made {} MiB resident", kTouched, resident_mib() - before);
}

std::size_t trimmed_mib() {
  malloc_trim(0);
  return resident_mib();
}

void released_programs(const KernelRunner& runner) {
  const auto build = [&](int first, int count) {
    for (int number = first; number < first + count; ++number) {
      std::string table;
      for (int i = 0; i < 16384; ++i)
        table += fmt::format("{},", (getpid() % 1000 * 100 + number) * 16384 + i);
      runner.build("constant int table[] = {" + table +
                   "}; kernel void k(global int* out) { *out = table[*out]; }");
    }
  };
  build(0, 4);
  const std::size_t before = trimmed_mib();
  build(4, 16);
  if (trimmed_mib() > before + 12)
    throw Error("16 programs that were released kept {} MiB", trimmed_mib() - before);
}

}  // namespace

std::vector<Scenario> error_code_scenarios() {
  return {{"undefined_function", undefined_function},
          {"buffer_in_place_of_an_image", buffer_in_place_of_an_image},
          {"too_much_local_memory", too_much_local_memory}};
}

std::vector<Scenario> host_process_scenarios() {
  return {{"sparse_buffer", sparse_buffer}, {"released_programs", released_programs}};
}

}  // namespace clb::known
