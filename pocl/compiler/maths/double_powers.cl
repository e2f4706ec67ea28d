/* Powers of doubles, by way of a logarithm with its rest. */

/* To 63 bits, with its rest. That is arbitrary unless the result is finite. */
HELPER DOUBLE
wide_log (DOUBLE x, __private DOUBLE *rest)
{
  DOUBLE e, f = split (x, &e);
  DOUBLE d = 2.0 + f, inverse = 1.0 / d, s = f * inverse;
  DOUBLE s_rest = (FMA (-s, d, f) - s * (f - (d - 2.0))) * inverse;
  DOUBLE z = s * s, cube = z * s;
  DOUBLE cube_rest = FMA (z, s, -cube) + s * FMA (s, s, -z);
  DOUBLE p = wide_log_polynomial (z);

  /* 2 s + 2/3 s^3 + p s^5, and the slope 2 / (1 - z) times the rest of s. */
  DOUBLE third = cube * (2.0 / 3);
  DOUBLE small = FMA (cube, 2.0 / 3, -third) + cube_rest * (2.0 / 3)
                 + cube * (p * z + 0x1.5555555555555p-55)
                 + 2.0 * s_rest * (z * z + z + 1.0);
  DOUBLE series = 2.0 * s + third;
  small += (2.0 * s - series) + third;
  DOUBLE whole = e * SHORT_LN2, sum = whole + series;
  small += ((whole - sum) + series) + e * SHORT_LN2_REST;
  DOUBLE result = sum + small;
  *rest = (sum - result) + small;
  return SIZE (e) < ENDLESS ? result : e;
}

/* Its special cases are those of this very formula. */
BUILTIN DOUBLE
powr (DOUBLE x, DOUBLE y)
{
  DOUBLE rest, natural = wide_log (x, &rest), product = y * natural;
  rest = FMA (y, natural, -product) + y * rest;
  return exp_of_sum (product, SIZE (product) < 750.0 ? rest : (DOUBLE)0.0);
}

BUILTIN DOUBLE
pow (DOUBLE x, DOUBLE y)
{
  DOUBLE base = SIZE (x), size = SIZE (y), result = powr (base, y);
  /* With one of these as a constant exponent, all of the above folds away. */
  LONG simple = (size == 1.0) | (y == 0.5) | (y == 2.0);
  if (SELDOM (simple | !(x > 0.0) | (result != result)))
    {
      LONG integral = trunc (size) == size;
      LONG odd = integral & (trunc (0.5 * size) != 0.5 * size);
      LONG imaginary = (x < 0.0) & (base < ENDLESS) & !integral;
      LONG one = (y == 0.0) | (x == 1.0) | ((base == 1.0) & (size == ENDLESS));
      DOUBLE root = base == ENDLESS ? base : SIZE (sqrt (x)), inverse = 1.0 / x, square = x * x;
      result = imaginary ? (DOUBLE)NAN : FLIP (result, odd ? SIGN_OF (x) : (ULONG)0);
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
  DOUBLE result = FLIP (powr (SIZE (x), y), SIGN_OF (x) & TO (ULONG, AS (UINT, n)) << 63);
  result = y == 0.0 ? (DOUBLE)1.0 : result;
  return y == 2.0 ? square : result;
}

/* After a step down, more than 53 halvings are left. So a product that was
   rounded on the way ends as zero, and no other is rounded twice. */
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
