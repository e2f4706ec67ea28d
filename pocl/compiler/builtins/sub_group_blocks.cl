/* The block reads and writes of cl_intel_subgroups. Each work-item takes one column of the block, and so waits for
   no other. */

#include "images.h"

/* The coordinate x counts bytes. Beyond an edge a read repeats the last pixel, and a write is dropped. */
static ulong _CL_NOINLINE
read_bytes (Image image, int x, int y, int count)
{
  const int pixel = image->_num_channels * image->_elem_size;
  const global uchar *row = PIXELS_OF (image) + (size_t)clamp (y, 0, image->_height - 1) * image->_row_pitch;
  ulong bytes = 0;
  for (int at = 0; at < count; at++)
    {
      const int within = (x + at) & (pixel - 1);
      bytes |= (ulong)row[clamp (x + at - within, 0, (image->_width - 1) * pixel) + within] << 8 * at;
    }
  return bytes;
}

static void _CL_NOINLINE
write_bytes (Image image, int x, int y, int count, ulong bytes)
{
  const int length = image->_width * image->_num_channels * image->_elem_size;
  for (int at = 0; at < count; at++)
    if (x + at >= 0 && x + at < length && y >= 0 && y < image->_height)
      PIXELS_OF (image)[(size_t)y * image->_row_pitch + x + at] = bytes >> 8 * at;
}

#define EACH_ROW(rows) for (int row = 0; row < rows; row++)
#define IN_BUFFER p[get_sub_group_local_id () + row * get_max_sub_group_size ()]
#define IN_IMAGE(type) IMAGE (image), at.x + get_sub_group_local_id () * sizeof (type), at.y + row, sizeof (type)
#define ELEMENT(element, data) ((private element *)&data)[row]

#define IN_SPACE(element, type, rows, suffix, space)                          \
  type _CL_OVERLOADABLE intel_sub_group_block_read##suffix (const space element *p) \
  {                                                                           \
    type data;                                                                \
    EACH_ROW (rows) ELEMENT (element, data) = IN_BUFFER;                      \
    return data;                                                              \
  }                                                                           \
  void _CL_OVERLOADABLE intel_sub_group_block_write##suffix (space element *p, type data) \
  {                                                                           \
    EACH_ROW (rows) IN_BUFFER = ELEMENT (element, data);                      \
  }
#define OF_IMAGE(element, type, rows, suffix, reading, writing)               \
  type _CL_OVERLOADABLE intel_sub_group_block_read##suffix (reading image2d_t image, int2 at) \
  {                                                                           \
    type data;                                                                \
    EACH_ROW (rows) ELEMENT (element, data) = read_bytes (IN_IMAGE (element)); \
    return data;                                                              \
  }                                                                           \
  void _CL_OVERLOADABLE intel_sub_group_block_write##suffix (writing image2d_t image, int2 at, type data) \
  {                                                                           \
    EACH_ROW (rows) write_bytes (IN_IMAGE (element), ELEMENT (element, data)); \
  }
#define BLOCK(element, type, rows, suffix)                                    \
  IN_SPACE (element, type, rows, suffix, global)                              \
  IN_SPACE (element, type, rows, suffix, local)                               \
  OF_IMAGE (element, type, rows, suffix, read_only, write_only)               \
  OF_IMAGE (element, type, rows, suffix, read_write, read_write)
#define UP_TO_EIGHT(element, suffix)                                          \
  BLOCK (element, element, 1, suffix) BLOCK (element, element##2, 2, suffix##2) \
  BLOCK (element, element##4, 4, suffix##4) BLOCK (element, element##8, 8, suffix##8)

UP_TO_EIGHT (uint, )
UP_TO_EIGHT (uint, _ui)
UP_TO_EIGHT (ushort, _us)
BLOCK (ushort, ushort16, 16, _us16)
UP_TO_EIGHT (uchar, _uc)
BLOCK (uchar, uchar16, 16, _uc16)
