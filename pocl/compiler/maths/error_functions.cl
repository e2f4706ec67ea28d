/* erf and erfc. */

BUILTIN REAL
erf (REAL x)
{
  REAL size = SIZE (x), result = size;
  if (ANY (size < 1))
    {
      REAL small = size * small_erf_polynomial (size * size) + size;
      result = size < 1 ? small : result;
    }
  if (ANY (size >= 1))
    {
      /* From 6 on, erfc is nothing beside 1. */
      REAL within = at_most (size, 6), large = 1 - exp (FMA (-within, within, large_erf_polynomial (within - 1)));
      result = size >= 1 ? large : result;
    }
  return FLIP (result, SIGN_OF (x));
}

BUILTIN REAL
erfc (REAL x)
{
  REAL size = at_most (SIZE (x), BY_PRECISION (10.2, 27.5)), inverse = 1 / (size + 4), power = -size * size;
  REAL tail = erfc_polynomial ((size - 4) * inverse) * inverse * exp_of_sum (power, FMA (-size, size, -power));
  tail = size < 0.125f / LEAST_WHOLE ? (REAL)1 : at_most (tail, 1);
  REAL mirrored = 2 - tail;
  return x < 0 ? mirrored : tail;
}
