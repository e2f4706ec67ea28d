/* tgamma and lgamma. Small arguments step to one near 1, which keeps factorials exact. Large ones take Stirling's
   series and, if they are negative, gamma(-x) = -pi / (x sinpi(x) gamma(x)). */

#define LEAST_FOR_STIRLING 12

/* Returns a product, and sets `excess` such that gamma(x) is product / (1 + excess) where x > 1/2, and otherwise
   1 / (product * (1 + excess)). Each factor is exact. */
HELPER REAL
steps_to_one (REAL x, __private REAL *excess)
{
  REAL k = nearest_whole (x), f = x - k;
  *excess = f * inverse_gamma_polynomial (f);
  TRUTH goes_down = x > 0.5f;
  REAL step = goes_down ? (REAL)-1 : (REAL)1, below = x - 1, factor = goes_down ? below : x, product = 1;
  REAL count = SIZE (k - 1);
  for (count = SIZE (x) < LEAST_FOR_STIRLING ? count : (REAL)0; ANY (count > 0); count -= 1, factor += step)
    product *= count > 0 ? factor : (REAL)1;
  return product;
}

/* lgamma(x) - (x - 1/2) ln(x) + x - ln(2 pi) / 2. */
HELPER REAL
stirling_tail (REAL x)
{
  REAL inverse = 1 / x;
  return stirling_polynomial (inverse * inverse) * inverse;
}

HELPER TRUTH
is_whole (REAL x)
{
  return nearest_whole (x) == x;
}

HELPER REAL
large_tgamma (REAL x)
{
  REAL size = at_most (SIZE (x), BY_PRECISION (44, 200)), rest, natural = wide_log (size, &rest), times = size - 0.5f;
  REAL product = times * natural, power = product - size;
  rest = ((product - power) - size) + FMA (times, natural, -product) + times * rest;
  REAL tail = stirling_tail (size), sum = power + tail;
  rest += (power - sum) + tail;
  /* The square root is in range wherever the result is. */
  REAL half_sign = WITH_SIGN_OF ((REAL)0.5f, x), root = exp_of_sum (half_sign * sum, half_sign * rest);
  REAL factor = (real)0x1.40d931ff62706p1; /* sqrt(2 pi) */
  if (ANY (x < 0))
    {
      REAL mirrored = (real)0x1.40d931ff62706p0 / (size * sinpi (x));
      factor = x < 0 ? mirrored : factor;
    }
  REAL result = root * factor * root, whole = nearest_whole (result);
  return is_whole (x) ? whole : result;
}

BUILTIN REAL
tgamma (REAL x)
{
  REAL result = x;
  if (ANY (SIZE (x) < LEAST_FOR_STIRLING))
    {
      REAL excess, product = steps_to_one (x, &excess), near_one = 1 + excess, both = product * near_one;
      result = (x > 0.5f ? product : (REAL)1) / (x > 0.5f ? near_one : both);
    }
  if (ANY (SIZE (x) >= LEAST_FOR_STIRLING))
    {
      REAL large = large_tgamma (x);
      result = SIZE (x) >= LEAST_FOR_STIRLING ? large : result;
    }
  return (x < 0) & is_whole (x) ? (REAL)NAN : result;
}

BUILTIN REAL
lgamma (REAL x)
{
  REAL size = SIZE (x), result = x;
  if (ANY (size < LEAST_FOR_STIRLING))
    {
      /* gamma(x) - 1 keeps its digits at the zeros, 1 and 2. */
      REAL excess, product = steps_to_one (x, &excess), above_one = ((product - 1) - excess) / (1 + excess);
      REAL value = 1 + above_one, rest = above_one - (value - 1), inverse = SIZE (FMA (product, excess, product));
      result = log_of_sum (x > 0.5f ? value : inverse, x > 0.5f ? rest : (REAL)0, (REAL)-0.0f);
      result = x > 0.5f ? result : -result;
    }
  if (ANY (size >= LEAST_FOR_STIRLING))
    {
      /* The constant is (ln(2 pi) - 1) / 2. */
      REAL large = FMA (size - 0.5f, log (size) - 1, stirling_tail (size) + (real)0x1.acfe390c97d69p-2);
      if (ANY (x < 0))
        {
          REAL mirrored = -log (SIZE (x * sinpi (x)) * (real)M_1_PI) - large;
          mirrored = is_whole (x) ? (REAL)ENDLESS : mirrored;
          large = x < 0 ? mirrored : large;
        }
      result = size >= LEAST_FOR_STIRLING ? large : result;
    }
  return result;
}

/* OpenCL gives a pole the sign 0. */
#define LGAMMA_R(space)                                                       \
  BUILTIN REAL lgamma_r (REAL x, space INT *sign)                             \
  {                                                                           \
    TRUTH is_odd = !is_whole (0.5f * __builtin_elementwise_floor (x));        \
    REAL away_from_poles = (x < 0) & is_odd ? (REAL)-1 : (REAL)1;             \
    *sign = TO (INT, (x <= 0) & is_whole (x) ? (REAL)0 : away_from_poles);    \
    return lgamma (x);                                                        \
  }
EACH_SPACE (LGAMMA_R)
