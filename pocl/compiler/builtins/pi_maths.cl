/* sinpi, cospi, tanpi and atanpi. Upstream's versions return zeros and infinities of the wrong sign. */

#if !defined(WIDTH)

/* `rest` is exact, and lies from -1 to 1. So is its distance from a half and from 1, where that is the smaller. */
#define PI_MATHS(type, scalar, pi)                                            \
  type _CL_OVERLOADABLE sinpi (type x)                                        \
  {                                                                           \
    type rest = x - (scalar)2 * rint (x * (scalar)0.5f);                      \
    type folded = copysign (min (fabs (rest), (scalar)1 - fabs (rest)), rest); \
    return folded == (scalar)0 ? copysign ((type)0, x) : sin (pi * folded);   \
  }                                                                           \
  type _CL_OVERLOADABLE cospi (type x)                                        \
  {                                                                           \
    type rest = x - (scalar)2 * rint (x * (scalar)0.5f);                      \
    return sin (pi * ((scalar)0.5f - fabs (rest)));                           \
  }                                                                           \
  type _CL_OVERLOADABLE atanpi (type x) { return atan (x) / pi; }

#define EACH_WIDTH_OF "pi_maths.cl"
#include "each_width.h"

#else

PI_MATHS (FLOAT, float, M_PI_F)
PI_MATHS (DOUBLE, double, M_PI)

DOUBLE _CL_OVERLOADABLE
tanpi (DOUBLE x)
{
  return sinpi (x) / cospi (x);
}

/* This uses double, because in float the errors of sinpi and cospi would add up to nearly all that OpenCL allows. */
FLOAT _CL_OVERLOADABLE
tanpi (FLOAT x)
{
  return TO (FLOAT, tanpi (TO (DOUBLE, x)));
}

#endif
