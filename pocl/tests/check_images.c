// Runs one kernel on images of several formats, with several samplers, all in one process. Our PoCL compiles
// it anew for each. Prints how many launches were right, and exits with 1 at the first wrong channel.
#include <math.h>
#include <stdbool.h>

#include "../../tests/fixtures/first_device.h"

enum { kWidth = 80, kHeight = 3, kPixels = kWidth * kHeight, kShift = 3 };

static const char* source =
    "kernel void k(read_only image2d_t in, sampler_t sampler, write_only image2d_t out, global float4* seen) "
    "{"
    "  const int2 at = (int2)(get_global_id(0), get_global_id(1));"
    "  const float4 colour = read_imagef(in, sampler, (float2)(at.x - 2.25f, at.y + 0.5f));"
    "  seen[at.y * get_global_size(0) + at.x] = colour;"
    "  write_imagef(out, at, colour);"
    "}";

typedef struct {
  cl_image_format format;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
} Launch;

static const Launch launches[] = {{{CL_RGBA, CL_UNORM_INT8}, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
                                  {{CL_BGRA, CL_UNORM_INT8}, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
                                  {{CL_RGBA, CL_UNORM_INT16}, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
                                  {{CL_RGBA, CL_UNORM_INT8}, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST},
                                  {{CL_R, CL_UNORM_INT8}, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
                                  {{CL_R, CL_FLOAT}, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR},
                                  {{CL_RGBA, CL_FLOAT}, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR},
                                  {{CL_RGBA, CL_UNORM_INT8}, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST}};

typedef union {
  cl_uchar bytes[4 * kPixels];
  cl_ushort shorts[4 * kPixels];
  float floats[4 * kPixels];
} Pixels;

// `channel` counts red, green, blue and alpha.
static float channel_of(const Pixels* pixels, cl_image_format format, int pixel, int channel) {
  if (format.image_channel_order == CL_R && channel > 0) return channel == 3 ? 1.0F : 0.0F;
  if (format.image_channel_order == CL_BGRA && channel % 2 == 0) channel = 2 - channel;
  const int at = format.image_channel_order == CL_R ? pixel : 4 * pixel + channel;
  if (format.image_channel_data_type == CL_FLOAT) return pixels->floats[at];
  return format.image_channel_data_type == CL_UNORM_INT8 ? (float)pixels->bytes[at] / 255.0F
                                                         : (float)pixels->shorts[at] / 65535.0F;
}

static float sampled(const Pixels* pixels, const Launch* launch, int pixel, int channel) {
  float neighbours[2];
  for (int i = 0; i < 2; ++i) {
    const int x = pixel % kWidth - kShift + i;
    const int inside = pixel - pixel % kWidth + (x < 0 ? 0 : x);
    const bool is_border = x < 0 && launch->addressing == CL_ADDRESS_CLAMP;
    neighbours[i] = is_border ? 0 : channel_of(pixels, launch->format, inside, channel);
  }
  return launch->filter == CL_FILTER_NEAREST ? neighbours[0] : 0.75F * neighbours[0] + 0.25F * neighbours[1];
}

static bool is_right(cl_context context, cl_command_queue queue, cl_kernel kernel, const Launch* launch) {
  static Pixels in, out, seen;
  for (int i = 0; i < 4 * kPixels; ++i) in.floats[i] = (float)drand48();
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = kWidth, .image_height = kHeight};
  cl_mem from = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &launch->format, &shape, &in, &status);
  require("clCreateImage");
  cl_mem to = clCreateImage(context, 0, &launch->format, &shape, NULL, &status);
  cl_mem buffer = clCreateBuffer(context, 0, sizeof seen, NULL, &status);
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, launch->addressing, launch->filter, &status);
  const void* arguments[] = {&from, &sampler, &to, &buffer};
  for (cl_uint i = 0; i < 4; ++i) clSetKernelArg(kernel, i, sizeof(void*), arguments[i]);
  const size_t size[] = {kWidth, kHeight, 1};
  status = clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, (size_t[]){kWidth, 1}, 0, NULL, NULL);
  require("clEnqueueNDRangeKernel");
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof seen, &seen, 0, NULL, NULL);
  status = clEnqueueReadImage(queue, to, CL_TRUE, (size_t[3]){0}, size, 0, 0, &out, 0, NULL, NULL);
  require("clEnqueueReadImage");

  for (int i = 0; i < 4 * kPixels; ++i) {
    const float wanted = sampled(&in, launch, i / 4, i % 4);
    const float written = channel_of(&out, launch->format, i / 4, i % 4);
    if (fabsf(seen.floats[i] - wanted) < 1e-6F && fabsf(written - wanted) < 1e-6F) continue;
    printf("channel %d: read %g and wrote %g, not %g\n", i, seen.floats[i], written, wanted);
    return false;
  }
  return true;
}

int main(void) {
  cl_device_id device = NULL;
  cl_context context = open_first_device(&device);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "k", &status);
  require("clCreateKernel");
  const size_t count = sizeof launches / sizeof *launches;
  size_t right = 0;
  while (right < count && is_right(context, queue, kernel, &launches[right])) ++right;
  printf("%zu of %zu right\n", right, count);
  return right == count ? 0 : 1;
}
