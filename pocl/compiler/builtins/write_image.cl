/* write_image. A write outside the image is dropped. */

#include "images.h"

#define STORE(stored, channels)                                               \
  {                                                                           \
    const stored##4 c = channels;                                             \
    if (image->_num_channels == 4)                                            \
      *(global any_##stored##4 *)pixel = c;                                   \
    else if (image->_num_channels == 2)                                       \
      *(global any_##stored##2 *)pixel = c.xy;                                \
    else                                                                      \
      *(global any_##stored *)pixel = c.x;                                    \
    return;                                                                   \
  }

#define BETWEEN(least, x, most) __builtin_elementwise_min (__builtin_elementwise_max (x, least), most)

static int4
scaled (float4 channels, float least, float most)
{
  const float4 number = channels == channels ? channels * most : (float4)0;
  return __builtin_convertvector (__builtin_elementwise_roundeven (BETWEEN ((float4)least, number, (float4)most)), int4);
}

static void _CL_OVERLOADABLE
store_channels (Image image, global void *pixel, float4 channels)
{
  switch (image->_data_type)
    {
    case CLK_UNORM_INT8: STORE (uchar, __builtin_convertvector (scaled (channels, 0, UCHAR_MAX), uchar4))
    case CLK_UNORM_INT16: STORE (ushort, __builtin_convertvector (scaled (channels, 0, USHRT_MAX), ushort4))
    case CLK_SNORM_INT8: STORE (char, __builtin_convertvector (scaled (channels, CHAR_MIN, CHAR_MAX), char4))
    case CLK_SNORM_INT16: STORE (short, __builtin_convertvector (scaled (channels, SHRT_MIN, SHRT_MAX), short4))
    case CLK_FLOAT: STORE (float, channels)
    case CLK_HALF_FLOAT:
      {
        ushort4 bits;
        vstore_half4 (channels, 0, (private half *)&bits);
        STORE (ushort, bits)
      }
    }
}

static void _CL_OVERLOADABLE
store_channels (Image image, global void *pixel, int4 channels)
{
  switch (image->_elem_size)
    {
    case 1: STORE (char, __builtin_convertvector (BETWEEN ((int4)CHAR_MIN, channels, (int4)CHAR_MAX), char4))
    case 2: STORE (short, __builtin_convertvector (BETWEEN ((int4)SHRT_MIN, channels, (int4)SHRT_MAX), short4))
    default: STORE (int, channels)
    }
}

static void _CL_OVERLOADABLE
store_channels (Image image, global void *pixel, uint4 channels)
{
  switch (image->_elem_size)
    {
    case 1: STORE (uchar, __builtin_convertvector (__builtin_elementwise_min (channels, (uint4)UCHAR_MAX), uchar4))
    case 2: STORE (ushort, __builtin_convertvector (__builtin_elementwise_min (channels, (uint4)USHRT_MAX), ushort4))
    default: STORE (uint, channels)
    }
}

#define WRITE_PIXEL(type)                                                     \
  static void _CL_OVERLOADABLE _CL_NOINLINE write_pixel (Image image, int dimensions, int x, int y, int z, int layer, type c) \
  {                                                                           \
    if (((uint)x >= image->_width) | (dimensions > 1 && (uint)y >= image->_height) \
        | (dimensions > 2 && (uint)z >= image->_depth))                       \
      return;                                                                 \
    const int order = image->_order;                                          \
    store_channels (image, pixel_at (image, x, y, z + layer),                 \
                    order == CLK_A ? c.wwww : order == CLK_ARGB ? c.wxyz : order == CLK_BGRA ? c.zyxw : c); \
  }
WRITE_PIXEL (float4) WRITE_PIXEL (int4) WRITE_PIXEL (uint4)

#define WRITE(type, dimensions, coordinate, x, y, z, layer, name, given, kept, access) \
  void _CL_OVERLOADABLE name (access type image, coordinate at, given colour) \
  {                                                                           \
    write_pixel (IMAGE (image), dimensions, x, y, z, layer, __builtin_convertvector (colour, kept)); \
  }
#define WRITES(name, given, kept)                                             \
  EACH_SHAPE_AND_BUFFER (WRITE, name, given, kept, write_only) EACH_SHAPE_AND_BUFFER (WRITE, name, given, kept, read_write)

WRITES (write_imagef, float4, float4)
WRITES (write_imagei, int4, int4)
WRITES (write_imageui, uint4, uint4)
__IF_FP16 (WRITES (write_imageh, half4, float4))
