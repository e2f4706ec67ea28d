/* mul_hi as one widening multiplication, for which a CPU has an instruction. Upstream's version multiplies the four
   pairs of halves. */

#ifndef WIDTH

#define WIDENED(narrow, wide)                                                 \
  PASTE (narrow, WIDTH) _CL_OVERLOADABLE mul_hi (PASTE (narrow, WIDTH) a, PASTE (narrow, WIDTH) b) \
  {                                                                           \
    return TO (PASTE (narrow, WIDTH), TO (PASTE (wide, WIDTH), a) * TO (PASTE (wide, WIDTH), b) >> (int)(8 * sizeof (narrow))); \
  }

#define EACH_WIDTH_OF "mul_hi.cl"
#include "each_width.h"

#else

WIDENED (char, int) WIDENED (uchar, uint) WIDENED (short, int) WIDENED (ushort, uint) WIDENED (int, long) WIDENED (uint, ulong)

#define LONG PASTE (long, WIDTH)
#define ULONG PASTE (ulong, WIDTH)

/* vectoriser/split_products.cpp knows this form. */
ULONG _CL_OVERLOADABLE
mul_hi (ULONG a, ULONG b)
{
#if WIDTH + 0
  for (int lane = 0; lane < WIDTH; lane++)
    a[lane] = mul_hi (a[lane], b[lane]);
  return a;
#else
  return (unsigned __int128)a * b >> 64;
#endif
}

/* Read without its sign, a negative factor is 2^64 too large. */
LONG _CL_OVERLOADABLE
mul_hi (LONG a, LONG b)
{
  return TO (LONG, mul_hi (TO (ULONG, a), TO (ULONG, b)) - TO (ULONG, a >> 63 & b) - TO (ULONG, b >> 63 & a));
}

#endif
