/* Powers of floats, by way of doubles. The polynomials are Taylor series. */

/* This is accurate to 38 bits, so that the callers' exact cases come out exact. */
HELPER DOUBLE
wide_log2 (FLOAT x)
{
  FLOAT e;
  DOUBLE f = TO (DOUBLE, split (x, &e));
  DOUBLE s = f / (2.0 + f), z = s * s, zz = z * z;
  DOUBLE p = zz * (1.0 / 13) + (z * (1.0 / 11) + 1.0 / 9);
  p = p * zz + (z * (1.0 / 7) + 1.0 / 5);
  p = p * zz + (z * (1.0 / 3) + 1.0);
  return p * (s * (2 * M_LOG2E)) + TO (DOUBLE, e);
}

HELPER FLOAT
wide_exp2 (DOUBLE x)
{
  x = x < -160.0 ? (DOUBLE)-160.0 : x;
  x = x > 160.0 ? (DOUBLE)160.0 : x;
  DOUBLE k = __builtin_elementwise_roundeven (x), r = (x - k) * M_LN2, rr = r * r;
  DOUBLE p = rr * (1.0 / 40320) + (r * (1.0 / 5040) + 1.0 / 720);
  p = p * rr + (r * (1.0 / 120) + 1.0 / 24);
  p = p * rr + (r * (1.0 / 6) + 0.5);
  p = p * rr + (r + 1.0);
  return TO (FLOAT, p * AS (DOUBLE, AS (ULONG, k + (0x1p52 + 1023)) << 52));
}

/* The logarithm, as the result plus *lo. *lo is arbitrary unless the result is finite. */
HELPER FLOAT
wide_log (FLOAT x, __private FLOAT *lo)
{
  DOUBLE wide = wide_log2 (x) * M_LN2;
  FLOAT result = TO (FLOAT, wide);
  *lo = TO (FLOAT, wide - TO (DOUBLE, result));
  return result;
}

BUILTIN FLOAT
pow (FLOAT x, FLOAT y)
{
  FLOAT base = ABS (x), mag = ABS (y);
  FLOAT result = wide_exp2 (TO (DOUBLE, y) * wide_log2 (base));

  /* From 2^24 on, every float is an even integer. */
  mag = mag < 0x1p24f ? mag : (FLOAT)0x1p24f;
  INT whole = TO (INT, mag);
  INT integral = TO (FLOAT, whole) == mag;
  UINT sign = integral ? AS (UINT, x) & (AS (UINT, whole) << 31) : (UINT)0;
  result = AS (FLOAT, AS (UINT, result) | sign);
  INT imaginary = (x < 0.0f) & (base < INFINITY) & !integral;
  INT one = (y == 0.0f) | (x == 1.0f) | ((base == 1.0f) & (ABS (y) == INFINITY));

  /* With one of these as a constant exponent, all of the above folds away. */
  INT simple = (ABS (y) == 1.0f) | (y == 0.5f) | (y == 2.0f);
  FLOAT root = ABS (sqrt (x)), inverse = 1.0f / x, square = x * x;
  FLOAT special = one ? (FLOAT)1.0f : (FLOAT)NAN;
  root = base == INFINITY ? base : root;
  special = y == 0.5f ? root : special;
  special = y == -1.0f ? inverse : special;
  special = y == 1.0f ? x : special;
  special = y == 2.0f ? square : special;
  return imaginary | one | simple ? special : result;
}

/* This formula already gives all of powr's special cases. */
BUILTIN FLOAT
powr (FLOAT x, FLOAT y)
{
  return wide_exp2 (TO (DOUBLE, y) * wide_log2 (x));
}

BUILTIN FLOAT
pown (FLOAT x, INT n)
{
  FLOAT mag = wide_exp2 (TO (DOUBLE, n) * wide_log2 (ABS (x)));
  FLOAT result
      = AS (FLOAT, AS (UINT, mag) | (AS (UINT, x) & AS (UINT, n) << 31));
  return n == 0 ? (FLOAT)1.0f : n == 2 ? x * x : result;
}

/* The product is exact, so it is rounded only once. */
BUILTIN FLOAT
ldexp (FLOAT x, INT n)
{
  n = n < -300 ? (INT)-300 : n > 300 ? (INT)300 : n;
  return TO (FLOAT,
             TO (DOUBLE, x) * AS (DOUBLE, TO (ULONG, n + 1023) << 52));
}
