/* The maths functions of half that upstream has only where it takes its maths from libmvec. Each is computed in
   float, whose 13 further bits leave the rounded result within cl_khr_fp16's bounds. */

#if !defined(cl_khr_fp16)

#elif !defined(WIDTH)

#define WIDE(x) TO (FLOAT, x)
#define BITS(x) __builtin_astype ((x), SHORT)
#define MAGNITUDE(x) ((SHORT)(BITS (x) & (short)0x7fff))

#define OF_ONE(name) HALF _CL_OVERLOADABLE name (HALF x) { return TO (HALF, name (WIDE (x))); }
#define OF_TWO(name) HALF _CL_OVERLOADABLE name (HALF x, HALF y) { return TO (HALF, name (WIDE (x), WIDE (y))); }
#define WITH_INT(name) HALF _CL_OVERLOADABLE name (HALF x, INT n) { return TO (HALF, name (WIDE (x), n)); }
#define GIVES_INT(name, space)                                                \
  HALF _CL_OVERLOADABLE name (HALF x, space INT *second)                      \
  {                                                                           \
    INT number;                                                               \
    HALF first = TO (HALF, name (WIDE (x), (generic INT *)&number));                         \
    *second = number;                                                         \
    return first;                                                             \
  }
#define GIVES_HALF(name, space)                                               \
  HALF _CL_OVERLOADABLE name (HALF x, space HALF *second)                     \
  {                                                                           \
    FLOAT wide;                                                               \
    HALF first = TO (HALF, name (WIDE (x), (generic FLOAT *)&wide));                           \
    *second = TO (HALF, wide);                                                \
    return first;                                                             \
  }
#define WITH_POINTERS_TO(space)                                               \
  GIVES_INT (frexp, space)                                                    \
  GIVES_INT (lgamma_r, space)                                                 \
  GIVES_HALF (modf, space)                                                    \
  GIVES_HALF (sincos, space)                                                  \
  HALF _CL_OVERLOADABLE remquo (HALF x, HALF y, space INT *quotient)          \
  {                                                                           \
    INT number;                                                               \
    HALF rest = TO (HALF, remquo (WIDE (x), WIDE (y), (generic INT *)&number));              \
    *quotient = number;                                                       \
    return rest;                                                              \
  }

#define EACH_WIDTH_OF "half_maths.cl"
#include "each_width.h"

#define ONE_EXPONENT(n) half##n _CL_OVERLOADABLE ldexp (half##n x, int exponent) { return ldexp (x, (int##n)exponent); }
ONE_EXPONENT (2) ONE_EXPONENT (3) ONE_EXPONENT (4) ONE_EXPONENT (8) ONE_EXPONENT (16)

#else

OF_ONE (acos) OF_ONE (acosh) OF_ONE (acospi) OF_ONE (asin) OF_ONE (asinh) OF_ONE (asinpi)
OF_ONE (atan) OF_ONE (atanh) OF_ONE (atanpi) OF_ONE (cbrt) OF_ONE (ceil) OF_ONE (cos) OF_ONE (cosh) OF_ONE (cospi)
OF_ONE (degrees) OF_ONE (erf) OF_ONE (erfc) OF_ONE (exp) OF_ONE (exp10) OF_ONE (exp2) OF_ONE (expm1) OF_ONE (floor)
OF_ONE (lgamma) OF_ONE (log) OF_ONE (log10) OF_ONE (log1p) OF_ONE (log2) OF_ONE (logb) OF_ONE (radians)
OF_ONE (rint) OF_ONE (round) OF_ONE (rsqrt) OF_ONE (sin) OF_ONE (sinh) OF_ONE (sinpi) OF_ONE (sqrt)
OF_ONE (tan) OF_ONE (tanh) OF_ONE (tanpi) OF_ONE (tgamma) OF_ONE (trunc)
OF_TWO (atan2) OF_TWO (atan2pi) OF_TWO (fdim) OF_TWO (fmax) OF_TWO (fmin) OF_TWO (fmod) OF_TWO (hypot)
OF_TWO (pow) OF_TWO (powr) OF_TWO (remainder)
WITH_INT (ldexp) WITH_INT (pown) WITH_INT (rootn)
WITH_POINTERS_TO (private) WITH_POINTERS_TO (local) WITH_POINTERS_TO (global) WITH_POINTERS_TO (generic)

INT _CL_OVERLOADABLE ilogb (HALF x) { return ilogb (WIDE (x)); }
HALF _CL_OVERLOADABLE fabs (HALF x) { return __builtin_astype (MAGNITUDE (x), HALF); }
HALF_MASK _CL_OVERLOADABLE isnan (HALF x) { return MAGNITUDE (x) > (short)0x7c00; }
HALF_MASK _CL_OVERLOADABLE isinf (HALF x) { return MAGNITUDE (x) == (short)0x7c00; }
HALF_MASK _CL_OVERLOADABLE isfinite (HALF x) { return MAGNITUDE (x) < (short)0x7c00; }
HALF_MASK _CL_OVERLOADABLE isnormal (HALF x) { return isfinite (x) && MAGNITUDE (x) >= (short)0x0400; }

/* This uses double, because in float the sum would be rounded twice. */
HALF _CL_OVERLOADABLE
fma (HALF x, HALF y, HALF z)
{
  return TO (HALF, TO (DOUBLE, x) * TO (DOUBLE, y) + TO (DOUBLE, z));
}

HALF _CL_OVERLOADABLE
nextafter (HALF x, HALF y)
{
  SHORT zero = 0, one = 1;
  SHORT next = (SHORT)((x < y) == (x > (HALF)0) ? BITS (x) + one : BITS (x) - one);
  next = MAGNITUDE (x) == zero ? (SHORT)((BITS (y) & (short)0x8000) | one) : next;
  HALF moved = x == y ? y : __builtin_astype (next, HALF);
  return isnan (x) || isnan (y) ? x + y : moved;
}

#endif
