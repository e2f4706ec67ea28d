// The supported image formats, and their encoding on the host. compiler/builtins/ reads and writes them in
// kernels.
#include <math.h>

#include "device_description.h"

#define REAL_TYPES(order)                                                                           \
  {order, CL_UNORM_INT8}, {order, CL_UNORM_INT16}, {order, CL_SNORM_INT8}, {order, CL_SNORM_INT16}, \
      {order, CL_HALF_FLOAT}, {                                                                     \
    order, CL_FLOAT                                                                                 \
  }
#define ALL_TYPES(order)                                                                          \
  REAL_TYPES(order), {order, CL_SIGNED_INT8}, {order, CL_SIGNED_INT16}, {order, CL_SIGNED_INT32}, \
      {order, CL_UNSIGNED_INT8}, {order, CL_UNSIGNED_INT16}, {                                    \
    order, CL_UNSIGNED_INT32                                                                      \
  }
#define BYTE_TYPES(order)                                                    \
  {order, CL_UNORM_INT8}, {order, CL_SNORM_INT8}, {order, CL_SIGNED_INT8}, { \
    order, CL_UNSIGNED_INT8                                                  \
  }

void clb_offer_image_formats(cl_device_id device) {
  static const cl_image_format formats[] = {
      ALL_TYPES(CL_RGBA),  ALL_TYPES(CL_R),     ALL_TYPES(CL_A),          ALL_TYPES(CL_RG),
      BYTE_TYPES(CL_BGRA), BYTE_TYPES(CL_ARGB), REAL_TYPES(CL_INTENSITY), REAL_TYPES(CL_LUMINANCE)};
  for (unsigned type = 0; type < NUM_OPENCL_IMAGE_TYPES; ++type) {
    device->image_formats[type] = formats;
    device->num_image_formats[type] = sizeof formats / sizeof *formats;
  }
}

static uint32_t half_bits_of(float number) {
  const uint32_t sign = signbit(number) ? 0x8000 : 0;
  const float size = fabsf(number);
  if (isnan(size)) return sign | 0x7e00;
  if (size >= 65520) return sign | 0x7c00;
  const int exponent = size < 0x1p-14F ? -14 : ilogbf(size);
  // The implicit leading bit adds one to the exponent field, as does a carry out of the fraction.
  return sign | (((exponent + 14) << 10) + lrintf(ldexpf(size, 10 - exponent)));
}

static int32_t scaled(float number, float least, float most) {
  return isnan(number) ? 0 : lrintf(fminf(fmaxf(number * most, least), most));
}

// `given` has the bits of a float, an int or a uint.
static uint32_t encode_channel(cl_channel_type type, uint32_t given) {
  float real = 0;
  memcpy(&real, &given, sizeof real);
  const int32_t whole = (int32_t)given;
  switch (type) {
    case CL_UNORM_INT8:
      return scaled(real, 0, CL_UCHAR_MAX);
    case CL_UNORM_INT16:
      return scaled(real, 0, CL_USHRT_MAX);
    case CL_SNORM_INT8:
      return scaled(real, CL_CHAR_MIN, CL_CHAR_MAX);
    case CL_SNORM_INT16:
      return scaled(real, CL_SHRT_MIN, CL_SHRT_MAX);
    case CL_HALF_FLOAT:
      return half_bits_of(real);
    case CL_SIGNED_INT8:
      return max(min(whole, CL_CHAR_MAX), CL_CHAR_MIN);
    case CL_SIGNED_INT16:
      return max(min(whole, CL_SHRT_MAX), CL_SHRT_MIN);
    case CL_UNSIGNED_INT8:
      return min(given, CL_UCHAR_MAX);
    case CL_UNSIGNED_INT16:
      return min(given, CL_USHRT_MAX);
    default:
      return given;
  }
}

void clb_encode_pixel(cl_mem image, cl_uint4 colour, void* pixel) {
  const cl_channel_order order = image->image_channel_order;
  for (size_t at = 0; at < image->image_channels; ++at) {
    size_t channel = order == CL_A ? 3 : order == CL_ARGB ? (at + 3) % 4 : at;
    if (order == CL_BGRA && at % 2 == 0) channel = 2 - at;
    const uint32_t bits = encode_channel(image->image_channel_data_type, colour.s[channel]);
    memcpy((char*)pixel + at * image->image_elem_size, &bits, image->image_elem_size);
  }
}
