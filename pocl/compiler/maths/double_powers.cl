/* Powers of doubles, computed from a double-double logarithm. */

/* The logarithm to 63 bits, as the result plus *lo. *lo is arbitrary unless the result is finite. */
HELPER DOUBLE
wide_log (DOUBLE x, __private DOUBLE *lo)
{
  DOUBLE e, f = split (x, &e);
  DOUBLE d = 2.0 + f, inverse = 1.0 / d, s = f * inverse;
  DOUBLE s_lo = (FMA (-s, d, f) - s * (f - (d - 2.0))) * inverse;
  DOUBLE z = s * s, cube = z * s;
  DOUBLE cube_lo = FMA (z, s, -cube) + s * FMA (s, s, -z);
  DOUBLE p = wide_log_polynomial (z);

  /* 2 s + 2/3 s^3 + p s^5, plus the derivative 2 / (1 - z) times the low part of s. */
  DOUBLE third = cube * (2.0 / 3);
  DOUBLE small = FMA (cube, 2.0 / 3, -third) + cube_lo * (2.0 / 3)
                 + cube * (p * z + 0x1.5555555555555p-55)
                 + 2.0 * s_lo * (z * z + z + 1.0);
  DOUBLE series = 2.0 * s + third;
  small += (2.0 * s - series) + third;
  DOUBLE whole = e * LN2_HEAD, sum = whole + series;
  small += ((whole - sum) + series) + e * LN2_TAIL;
  DOUBLE result = sum + small;
  *lo = (sum - result) + small;
  return ABS (e) < INF ? result : e;
}

/* This formula already gives all of powr's special cases. */
BUILTIN DOUBLE
powr (DOUBLE x, DOUBLE y)
{
  DOUBLE lo, natural = wide_log (x, &lo), product = y * natural;
  lo = FMA (y, natural, -product) + y * lo;
  return exp_of_sum (product, ABS (product) < 750.0 ? lo : (DOUBLE)0.0);
}

BUILTIN DOUBLE
pow (DOUBLE x, DOUBLE y)
{
  DOUBLE base = ABS (x), mag = ABS (y), result = powr (base, y);
  /* With one of these as a constant exponent, all of the above folds away. */
  LONG simple = (mag == 1.0) | (y == 0.5) | (y == 2.0);
  if (UNLIKELY (simple | !(x > 0.0) | (result != result)))
    {
      LONG integral = trunc (mag) == mag;
      LONG odd = integral & (trunc (0.5 * mag) != 0.5 * mag);
      LONG imaginary = (x < 0.0) & (base < INF) & !integral;
      LONG one = (y == 0.0) | (x == 1.0) | ((base == 1.0) & (mag == INF));
      DOUBLE root = base == INF ? base : ABS (sqrt (x)), inverse = 1.0 / x, square = x * x;
      result = imaginary ? (DOUBLE)NAN : XOR_SIGN (result, odd ? SIGN_OF (x) : (ULONG)0);
      result = one ? (DOUBLE)1.0 : result;
      result = y == 0.5 ? root : result;
      result = y == -1.0 ? inverse : result;
      result = y == 1.0 ? x : result;
      result = y == 2.0 ? square : result;
    }
  return result;
}

BUILTIN DOUBLE
pown (DOUBLE x, INT n)
{
  DOUBLE y = TO (DOUBLE, n), square = x * x;
  DOUBLE result = XOR_SIGN (powr (ABS (x), y), SIGN_OF (x) & TO (ULONG, AS (UINT, n)) << 63);
  result = y == 0.0 ? (DOUBLE)1.0 : result;
  return y == 2.0 ? square : result;
}

/* After a downward step, the remaining exponent is below -53. So an intermediate product that was rounded ends as
   zero, and no other result is rounded twice. */
BUILTIN DOUBLE
ldexp (DOUBLE x, INT n)
{
  for (int steps = 0; steps < 2; steps++)
    {
      INT step = n > 1023 ? (INT)1023 : n < -1022 ? (INT)-969 : (INT)0;
      x *= power_of_two (TO (DOUBLE, step));
      n -= step;
    }
  return x * power_of_two (TO (DOUBLE, n > 1023 ? (INT)1023 : n < -1022 ? (INT)-1022 : n));
}
