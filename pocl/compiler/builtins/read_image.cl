/* read_image, by the chapter "Image Addressing and Filtering" of the OpenCL C specification. */

#include "images.h"

#define CHANNELS(stored, wanted)                                              \
  (image->_num_channels == 4   ? __builtin_convertvector (*(global any_##stored##4 *)pixel, wanted##4) \
   : image->_num_channels == 2 ? (wanted##4)(__builtin_convertvector (*(global any_##stored##2 *)pixel, wanted##2), 0, 0) \
                               : (wanted##4)(*(global any_##stored *)pixel, 0, 0, 0))

/* Expands the stored channels to RGBA. A pixel of zeros gives the border colour, which is opaque in formats without
   alpha. */
#define AS_COLOUR(type, c)                                                    \
  switch (image->_order)                                                      \
    {                                                                         \
    case CLK_R: return (type)(c.x, 0, 0, 1);                                  \
    case CLK_A: return (type)(0, 0, 0, c.x);                                  \
    case CLK_RG: return (type)(c.xy, 0, 1);                                   \
    case CLK_INTENSITY: return c.xxxx;                                        \
    case CLK_LUMINANCE: return (type)(c.xxx, 1);                              \
    case CLK_ARGB: return c.yzwx;                                             \
    case CLK_BGRA: return c.zyxw;                                             \
    default: return c;                                                        \
    }

static float4
real_channels (Image image, global void *pixel)
{
  switch (image->_data_type)
    {
    case CLK_UNORM_INT8: return CHANNELS (uchar, float) * (1.0f / UCHAR_MAX);
    case CLK_UNORM_INT16: return CHANNELS (ushort, float) * (1.0f / USHRT_MAX);
    case CLK_SNORM_INT8: return __builtin_elementwise_max (CHANNELS (char, float) * (1.0f / CHAR_MAX), (float4)-1);
    case CLK_SNORM_INT16: return __builtin_elementwise_max (CHANNELS (short, float) * (1.0f / SHRT_MAX), (float4)-1);
    case CLK_HALF_FLOAT:
      {
        ushort4 bits = CHANNELS (ushort, ushort);
        return vload_half4 (0, (private half *)&bits);
      }
    case CLK_FLOAT: return CHANNELS (float, float);
    default: return 0;
    }
}

static int4
integer_channels (Image image, global void *pixel)
{
  switch (image->_data_type)
    {
    case CLK_SIGNED_INT8: return CHANNELS (char, int);
    case CLK_UNSIGNED_INT8: return CHANNELS (uchar, int);
    case CLK_SIGNED_INT16: return CHANNELS (short, int);
    case CLK_UNSIGNED_INT16: return CHANNELS (ushort, int);
    default: return image->_elem_size == 4 ? CHANNELS (int, int) : (int4)0;
    }
}

static int
within (int index, int size)
{
  return __builtin_elementwise_max (__builtin_elementwise_min (index, size - 1), 0);
}

/* This never reads outside the image. For an index outside, it returns the border colour if there is one, and
   otherwise the nearest pixel. */
#define FETCH(type, name, channels)                                           \
  static type _CL_NOINLINE name (Image image, int dimensions, int x, int y, int z, int layer, bool has_border) \
  {                                                                           \
    const int column = within (x, image->_width);                             \
    const int row = dimensions > 1 ? within (y, image->_height) : 0;          \
    const int slice = dimensions > 2 ? within (z, image->_depth) : 0;         \
    type colour = channels (image, pixel_at (image, column, row, slice + layer)); \
    if (has_border & ((column != x) | (row != y) | (slice != z)))             \
      colour = 0;                                                             \
    AS_COLOUR (type, colour)                                                  \
  }
FETCH (float4, fetch_reals, real_channels)
FETCH (int4, fetch_integers, integer_channels)

#define SAMPLER(sampler) ((int)__builtin_astype (sampler, dev_sampler_t))
#define ADDRESSING(sampler)                                                   \
  (sampler & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT))
#define HAS_BORDER(sampler) (ADDRESSING (sampler) == CLK_ADDRESS_CLAMP)

/* Along one axis: the two pixels that a coordinate lies between, and the weight of the second. */
typedef struct
{
  int first, second;
  float weight;
} Taps;

static Taps
taps_along (float place, int size, int sampler, bool is_linear)
{
  if (ADDRESSING (sampler) == CLK_ADDRESS_REPEAT)
    place -= __builtin_floorf (place);
  else if (ADDRESSING (sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    place = __builtin_fabsf (place - 2 * __builtin_rintf (0.5f * place));
  if (sampler & CLK_NORMALIZED_COORDS_TRUE)
    place *= size;
  if (is_linear)
    place -= 0.5f;
  /* Clamp the coordinate so that it fits an int, even if it is infinite or NaN. */
  place = place > -2 ? place : -2;
  place = place < 0x1.fffffep30f ? place : 0x1.fffffep30f;
  const float below = __builtin_floorf (place);
  Taps taps = { (int)below, (int)below + 1, place - below };
  if (ADDRESSING (sampler) == CLK_ADDRESS_REPEAT)
    {
      taps.first += taps.first < 0 ? size : taps.first >= size ? -size : 0;
      taps.second -= taps.second >= size ? size : 0;
    }
  return taps;
}

#define FIND_TAPS(is_linear)                                                  \
  const Taps none = { 0, 0, 0 };                                              \
  const Taps u = taps_along (x, image->_width, sampler, is_linear);           \
  const Taps v = dimensions > 1 ? taps_along (y, image->_height, sampler, is_linear) : none; \
  const Taps w = dimensions > 2 ? taps_along (z, image->_depth, sampler, is_linear) : none;

static int4 _CL_NOINLINE
sample_integers (Image image, int dimensions, int sampler, float x, float y, float z, int layer)
{
  FIND_TAPS (false)
  return fetch_integers (image, dimensions, u.first, v.first, w.first, layer, HAS_BORDER (sampler));
}

static float4 _CL_NOINLINE
sample_reals (Image image, int dimensions, int sampler, float x, float y, float z, int layer)
{
  const bool is_linear = sampler & CLK_FILTER_LINEAR;
  FIND_TAPS (is_linear)
  if (!is_linear)
    return fetch_reals (image, dimensions, u.first, v.first, w.first, layer, HAS_BORDER (sampler));
  float4 sum = -0.0f;
  /* It is unrolled once the format is known. */
  for (int corner = 0; corner < 1 << dimensions; corner++)
    {
      const float weight = (corner & 1 ? u.weight : 1 - u.weight) * (corner & 2 ? v.weight : 1 - v.weight)
                           * (corner & 4 ? w.weight : 1 - w.weight);
      sum += weight * fetch_reals (image, dimensions, corner & 1 ? u.second : u.first, corner & 2 ? v.second : v.first,
                                   corner & 4 ? w.second : w.first, layer, HAS_BORDER (sampler));
    }
  return sum;
}

#define AT_PLACE(type, dimensions, coordinate, x, y, z, layer, name, colour, kind) \
  colour _CL_OVERLOADABLE name (read_only type image, sampler_t sampler, coordinate at) \
  {                                                                           \
    return __builtin_convertvector (sample_##kind (IMAGE (image), dimensions, SAMPLER (sampler), x, y, z, layer), colour); \
  }
#define AT_INDEX(type, dimensions, coordinate, x, y, z, layer, name, colour, kind) \
  colour _CL_OVERLOADABLE name (read_only type image, sampler_t sampler, coordinate at) \
  {                                                                           \
    const bool has_border = HAS_BORDER (SAMPLER (sampler));                   \
    return __builtin_convertvector (fetch_##kind (IMAGE (image), dimensions, x, y, z, layer, has_border), colour); \
  }
#define WITHOUT_SAMPLER(type, dimensions, coordinate, x, y, z, layer, name, colour, kind, access) \
  colour _CL_OVERLOADABLE name (access type image, coordinate at)             \
  {                                                                           \
    return __builtin_convertvector (fetch_##kind (IMAGE (image), dimensions, x, y, z, layer, false), colour); \
  }
#define READS(name, colour, kind)                                             \
  EACH_SHAPE (AT_PLACE, float, name, colour, kind)                            \
  EACH_SHAPE (AT_INDEX, int, name, colour, kind)                              \
  EACH_SHAPE_AND_BUFFER (WITHOUT_SAMPLER, name, colour, kind, read_only)      \
  EACH_SHAPE_AND_BUFFER (WITHOUT_SAMPLER, name, colour, kind, read_write)

READS (read_imagef, float4, reals)
READS (read_imagei, int4, integers)
READS (read_imageui, uint4, integers)
__IF_FP16 (READS (read_imageh, half4, reals))
