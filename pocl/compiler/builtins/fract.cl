/* fract. Upstream's version loses the sign of a zero, and returns 1 for a tiny negative half. */

#ifndef WIDTH

#define FRACT(type, below_one, space)                                         \
  type _CL_OVERLOADABLE fract (type x, space type *whole)                     \
  {                                                                           \
    const type zero = 0, low = floor (x), part = x - low;                     \
    *whole = low;                                                             \
    return x == zero || isinf (x) ? copysign (zero, x) : part > (type)below_one ? (type)below_one : part; \
  }
#define EACH_SPACE(type, below_one)                                           \
  FRACT (type, below_one, private) FRACT (type, below_one, local) FRACT (type, below_one, global) FRACT (type, below_one, generic)

#define EACH_WIDTH_OF "fract.cl"
#include "each_width.h"

#else

__IF_FP16 (EACH_SPACE (HALF, (half)0x1.ffcp-1f))
EACH_SPACE (FLOAT, 0x1.fffffep-1f)
__IF_FP64 (EACH_SPACE (DOUBLE, 0x1.fffffffffffffp-1))

#endif
