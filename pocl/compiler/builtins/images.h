/* Helpers for the image functions. The fix-image-formats pass inlines those, and makes the format and the
   sampler constants, so branching on them costs nothing. */

typedef const global dev_image_t* Image;
#define IMAGE(image) __builtin_astype(image, Image)
#define PIXELS_OF(image) ((global uchar*)image->_data)

/* The pixel at x, y and z, where an array's layer counts as z. */
static inline global void* pixel_at(Image image, int x, int y, int z) {
  return PIXELS_OF(image) + (long)z * image->_slice_pitch + (long)y * image->_row_pitch +
         (long)x * image->_num_channels * image->_elem_size;
}

/* `define` gets the image's type, its dimensions, the coordinate's type, and its x, y, z and layer. */
#define EACH_SHAPE(define, number, ...)                                                      \
  define(image1d_t, 1, number, at, 0, 0, 0, __VA_ARGS__)                                     \
      define(image1d_array_t, 1, number##2, at.x, 0, 0, LAYER(at.y), __VA_ARGS__)            \
          define(image2d_t, 2, number##2, at.x, at.y, 0, 0, __VA_ARGS__)                     \
              define(image2d_array_t, 2, number##4, at.x, at.y, 0, LAYER(at.z), __VA_ARGS__) \
                  define(image3d_t, 3, number##4, at.x, at.y, at.z, 0, __VA_ARGS__)
#define EACH_SHAPE_AND_BUFFER(define, ...) \
  EACH_SHAPE(define, int, __VA_ARGS__) define(image1d_buffer_t, 1, int, at, 0, 0, 0, __VA_ARGS__)
#define LAYER(layer) layer_of(IMAGE(image), layer)

static inline int _CL_OVERLOADABLE layer_of(Image image, int layer) {
  return __builtin_elementwise_max(__builtin_elementwise_min(layer, image->_image_array_size - 1), 0);
}

static inline int _CL_OVERLOADABLE layer_of(Image image, float layer) {
  return (int)__builtin_rintf(__builtin_fminf(__builtin_fmaxf(layer, 0), image->_image_array_size - 1));
}

/* A pixel need be aligned only as its channels are. */
#define UNALIGNED(type)                                                            \
  typedef type any_##type __attribute__((may_alias));                              \
  typedef type##2 any_##type##2 __attribute__((aligned(sizeof(type)), may_alias)); \
  typedef type##4 any_##type##4 __attribute__((aligned(sizeof(type)), may_alias));
UNALIGNED(char)
UNALIGNED(uchar) UNALIGNED(short) UNALIGNED(ushort) UNALIGNED(int) UNALIGNED(uint) UNALIGNED(float)
