/* Brings a float's angle down to a quarter turn. */

/* Returns r and sets quadrant such that x = r + quadrant * pi/2, modulo 2 pi.
   For x >= 2^16: multiplies its 24 bits by the 96 bits of 2/pi that matter. */
HELPER FLOAT
reduce_large (FLOAT x, __private UINT *quadrant)
{
  UINT position = (AS (UINT, x) >> 23) - 120u;
  UINT a = 0u, b = 0xa2f9836eu, c = 0x4e441529u, d = 0xfc2757d1u;
#define SLIDE(from, next)                                                     \
  a = position >= from ? b : a;                                               \
  b = position >= from ? c : b;                                               \
  c = position >= from ? d : c;                                               \
  d = position >= from ? (UINT)next : d
  SLIDE (32u, 0xf534ddc0u);
  SLIDE (64u, 0xdb629599u);
  SLIDE (96u, 0x3c439041u);
  SLIDE (128u, 0xfe5163abu);
  UINT left = position & 31u, right = 31u - left;
  a = a << left | b >> 1 >> right;
  b = b << left | c >> 1 >> right;
  c = c << left | d >> 1 >> right;

  /* high:low is the product in fixed point, with two bits before the point. */
  UINT m = (AS (UINT, x) & 0x7fffffu) | 0x800000u;
  ULONG product = TO (ULONG, m) * TO (ULONG, b)
                  + (TO (ULONG, m) * TO (ULONG, c) >> 32);
  UINT high = m * a + TO (UINT, product >> 32), low = TO (UINT, product);
  *quadrant = (high + 0x20000000u) >> 30;
  DOUBLE fraction = TO (DOUBLE, AS (INT, low >> 1)) * 0x1p-29
                    + TO (DOUBLE, AS (INT, high << 2));
  FLOAT r = TO (FLOAT, fraction * (M_PI_2 * 0x1p-32));
  return x < INFINITY ? r : (FLOAT)NAN;
}

/* For x >= 0, as r + quadrant * pi/2: returns sin(r), and sets cosine to cos(r). */
HELPER FLOAT
reduced_sin (FLOAT x, __private FLOAT *cosine, __private UINT *quadrant)
{
  FLOAT k = nearest_whole (x * M_2_PI_F);
  /* pi/2 in three parts. The first difference is exact. */
  FLOAT r = FMA (k, 0x1.ee59dap-50f, FMA (k, -HALF_PI_REST, FMA (k, -M_PI_2, x)));
  *quadrant = low_bits_of (k);
  INT large = x >= 0x1p16f;
  if (SELDOM (large))
    {
      UINT large_quadrant;
      FLOAT large_r = reduce_large (x, &large_quadrant);
      r = large ? large_r : r;
      *quadrant = large ? large_quadrant : *quadrant;
    }
  FLOAT z = r * r;
  *cosine = (cos_polynomial (z) * z - 0.5f) * z + 1.0f;
  return sin_polynomial (z) * (z * r) + r;
}
