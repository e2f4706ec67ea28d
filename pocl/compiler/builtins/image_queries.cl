/* The sizes and formats of images. */

#include "images.h"

#define QUERY(result, name, type, value) result _CL_OVERLOADABLE name (type given) { Image image = IMAGE (given); return value; }
#define ROW(type)                                                             \
  QUERY (int, get_image_width, type, image->_width)                           \
  QUERY (int, get_image_channel_order, type, image->_order)                   \
  QUERY (int, get_image_channel_data_type, type, image->_data_type)
#define PLANE(type)                                                           \
  ROW (type)                                                                  \
  QUERY (int, get_image_height, type, image->_height)                         \
  QUERY (int2, get_image_dim, type, ((int2)(image->_width, image->_height)))
#define QUERIES(access)                                                       \
  ROW (access image1d_t) ROW (access image1d_buffer_t) ROW (access image1d_array_t) ROW (access image3d_t) \
  PLANE (access image2d_t) PLANE (access image2d_array_t)                     \
  QUERY (size_t, get_image_array_size, access image1d_array_t, image->_image_array_size) \
  QUERY (size_t, get_image_array_size, access image2d_array_t, image->_image_array_size) \
  QUERY (int, get_image_height, access image3d_t, image->_height)             \
  QUERY (int, get_image_depth, access image3d_t, image->_depth)               \
  QUERY (int4, get_image_dim, access image3d_t, ((int4)(image->_width, image->_height, image->_depth, 0)))

QUERIES (read_only)
QUERIES (write_only)
QUERIES (read_write)
