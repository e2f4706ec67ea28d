/* The conversions from and to half that saturate or name a rounding. Upstream has only the plain ones. */

#if !defined(cl_khr_fp16)

#elif !defined(WIDTH)

#define CONVERT(type, mode) PASTE (PASTE (convert_##type, WIDTH), mode)

/* Going through float is exact, because float represents every half. */
#define FROM_HALF_AS(type, mode)                                              \
  PASTE (type, WIDTH) _CL_OVERLOADABLE CONVERT (type, mode) (HALF x) { return CONVERT (type, mode) (TO (FLOAT, x)); }
#define FROM_HALF(type)                                                       \
  FROM_HALF_AS (type, _rte) FROM_HALF_AS (type, _rtz) FROM_HALF_AS (type, _rtp) FROM_HALF_AS (type, _rtn) \
  FROM_HALF_AS (type, _sat) FROM_HALF_AS (type, _sat_rte) FROM_HALF_AS (type, _sat_rtz) \
  FROM_HALF_AS (type, _sat_rtp) FROM_HALF_AS (type, _sat_rtn)

/* Going through float is safe, because an integer that float would round is beyond the largest half anyway. */
#define TO_HALF_AS(type, mode)                                                \
  HALF _CL_OVERLOADABLE CONVERT (half, mode) (PASTE (type, WIDTH) x) { return CONVERT (half, mode) (TO (FLOAT, x)); }
#define TO_HALF(type) TO_HALF_AS (type, _rte) TO_HALF_AS (type, _rtz) TO_HALF_AS (type, _rtp) TO_HALF_AS (type, _rtn)

/* Rounds to the nearest half, and steps to its neighbour if that went in the wrong direction. */
#define DIRECTED(type, mode, is_wrong, goal)                                  \
  HALF _CL_OVERLOADABLE CONVERT (half, mode) (type x)                         \
  {                                                                           \
    HALF nearest = TO (HALF, x);                                              \
    type back = TO (type, nearest);                                           \
    return TO (SHORT, is_wrong) ? nextafter (nearest, (HALF)goal) : nearest;  \
  }
#define ROUNDED_TO_HALF(type)                                                 \
  HALF _CL_OVERLOADABLE CONVERT (half, _rte) (type x) { return TO (HALF, x); } \
  DIRECTED (type, _rtz, fabs (back) > fabs (x), 0)                            \
  DIRECTED (type, _rtp, back < x, INFINITY)                                   \
  DIRECTED (type, _rtn, back > x, -INFINITY)

#define EACH_INTEGER(make) make (char) make (uchar) make (short) make (ushort) make (int) make (uint) make (long) make (ulong)

#define EACH_WIDTH_OF "half_conversions.cl"
#include "each_width.h"

#else

ROUNDED_TO_HALF (FLOAT) ROUNDED_TO_HALF (DOUBLE)
EACH_INTEGER (FROM_HALF) EACH_INTEGER (TO_HALF) TO_HALF (half)

#endif
