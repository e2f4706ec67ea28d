#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "probe/scenarios.hpp"

namespace clb::known {
namespace {

bool is_listed(const KernelRunner& runner, cl_image_format wanted) {
  std::vector<cl_image_format> formats(512);
  check_call(clGetSupportedImageFormats(runner.context(), CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D,
                                        static_cast<cl_uint>(formats.size()), formats.data(), nullptr),
             "clGetSupportedImageFormats");
  return std::ranges::any_of(formats, [&](const cl_image_format& format) {
    return format.image_channel_order == wanted.image_channel_order &&
           format.image_channel_data_type == wanted.image_channel_data_type;
  });
}

void one_channel_of_each_type(const KernelRunner& runner) {
  struct Pixel {
    cl_image_format format;
    cl_uint bits;
    const char* read;
    std::array<cl_int, 4> colour;
  };
  for (Pixel pixel : {Pixel{{CL_R, CL_HALF_FLOAT}, 0x4000, "read_imagef", {2, 0, 0, 1}},
                      Pixel{{CL_R, CL_UNSIGNED_INT8}, 9, "read_imageui", {9, 0, 0, 1}},
                      Pixel{{CL_RG, CL_SIGNED_INT16}, 0xffff0003, "read_imagei", {3, -1, 0, 1}},
                      Pixel{{CL_A, CL_UNORM_INT8}, 255, "read_imagef", {0, 0, 0, 1}},
                      Pixel{{CL_INTENSITY, CL_FLOAT}, 0x40400000, "read_imagef", {3, 3, 3, 3}},
                      Pixel{{CL_LUMINANCE, CL_HALF_FLOAT}, 0x4000, "read_imagef", {2, 2, 2, 1}}}) {
    if (!is_listed(runner, pixel.format)) continue;
    const auto program = runner.build(fmt::format(
        "kernel void k(global int4* out, read_only image2d_t in) {{ *out = convert_int4({}(in, (int2)0)); }}",
        pixel.read));
    const auto image =
        create("clCreateImage2D", clCreateImage2D, clReleaseMemObject, runner.context(),
               cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR}, &pixel.format, 1U, 1U, 0U, &pixel.bits);
    std::vector<cl_int> colour(4);
    const auto out = runner.buffer(colour);
    const Kernel kernel(program.get(), "k");
    kernel.set_arguments(out, image);
    runner.launch(kernel, {1});
    runner.read(out, colour);
    for (std::size_t channel = 0; channel < colour.size(); ++channel) {
      expect_equal(fmt::format("channel {} of an image of order {:#x} and type {:#x}", channel,
                               pixel.format.image_channel_order, pixel.format.image_channel_data_type),
                   colour[channel], pixel.colour.at(channel));
    }
  }
}

// The page after the buffer cannot be read, as can happen with a mapped file.
void lookups_at_the_last_byte(const KernelRunner& runner) {
  const auto page = static_cast<std::size_t>(getpagesize());
  void* table = mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (table == MAP_FAILED || mprotect(table, page, PROT_READ | PROT_WRITE) != 0)
    throw Error("no memory could be mapped");
  std::memset(table, 1, page);
  const auto program = runner.build(
      "kernel void k(global uint* out, global const uchar* table, uint last) {"
      "  size_t i = get_global_id(0);"
      "  uint x = (table + last)[out[i]];"
      "  for (int round = 0; round < 8; ++round) x = x * x * x;"
      "  out[i] = x; }");
  const auto in = create("clCreateBuffer", clCreateBuffer, clReleaseMemObject, runner.context(),
                         cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR}, page, table);
  std::vector<cl_int> values(256);
  const auto out = runner.buffer(values);
  const Kernel kernel(program.get(), "k");
  kernel.set_arguments(out, in, static_cast<cl_uint>(page - 1));
  runner.launch(kernel, {values.size()}, {64});
  runner.read(out, values);
  for (const cl_int value : values) expect_equal("the last byte", value, 1);
}

}  // namespace

std::vector<Scenario> image_scenarios() {
  return {{"one_channel_of_each_type", one_channel_of_each_type}};
}

std::vector<Scenario> buffer_end_scenarios() {
  return {{"lookups_at_the_last_byte", lookups_at_the_last_byte}};
}

}  // namespace clb::known
