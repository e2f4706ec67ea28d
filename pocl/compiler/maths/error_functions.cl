/* erf and erfc. */

BUILTIN REAL
erf (REAL x)
{
  REAL mag = ABS (x), result = mag;
  if (ANY (mag < 1))
    {
      REAL small = mag * small_erf_polynomial (mag * mag) + mag;
      result = mag < 1 ? small : result;
    }
  if (ANY (mag >= 1))
    {
      /* From 6 up, erfc is negligible compared with 1. */
      REAL within = at_most (mag, 6), large = 1 - exp (FMA (-within, within, large_erf_polynomial (within - 1)));
      result = mag >= 1 ? large : result;
    }
  return XOR_SIGN (result, SIGN_OF (x));
}

BUILTIN REAL
erfc (REAL x)
{
  REAL mag = at_most (ABS (x), BY_PRECISION (10.2, 27.5)), inverse = 1 / (mag + 4), power = -mag * mag;
  REAL tail = erfc_polynomial ((mag - 4) * inverse) * inverse * exp_of_sum (power, FMA (-mag, mag, -power));
  tail = mag < 0.125f / INTEGER_THRESHOLD ? (REAL)1 : at_most (tail, 1);
  REAL mirrored = 2 - tail;
  return x < 0 ? mirrored : tail;
}
