/* tgamma and lgamma. Small arguments are reduced by the recurrence to one near 1, which keeps factorials exact.
   Large ones use Stirling's series and, if they are negative, gamma(-x) = -pi / (x sinpi(x) gamma(x)). */

#define MIN_FOR_STIRLING 12

/* Returns a product, and sets `excess` such that gamma(x) is product / (1 + excess) where x > 1/2, and otherwise
   1 / (product * (1 + excess)). Each factor is exact. */
HELPER REAL
steps_to_one (REAL x, __private REAL *excess)
{
  REAL k = nearest_integer (x), f = x - k;
  *excess = f * inverse_gamma_polynomial (f);
  MASK goes_down = x > 0.5f;
  REAL step = goes_down ? (REAL)-1 : (REAL)1, below = x - 1, factor = goes_down ? below : x, product = 1;
  REAL count = ABS (k - 1);
  for (count = ABS (x) < MIN_FOR_STIRLING ? count : (REAL)0; ANY (count > 0); count -= 1, factor += step)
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

HELPER MASK
is_integer (REAL x)
{
  return nearest_integer (x) == x;
}

HELPER REAL
large_tgamma (REAL x)
{
  REAL mag = at_most (ABS (x), BY_PRECISION (44, 200)), lo, natural = wide_log (mag, &lo), times = mag - 0.5f;
  REAL product = times * natural, power = product - mag;
  lo = ((product - power) - mag) + FMA (times, natural, -product) + times * lo;
  REAL tail = stirling_tail (mag), sum = power + tail;
  lo += (power - sum) + tail;
  /* The square root is in range wherever the result is. */
  REAL half_sign = WITH_SIGN_OF ((REAL)0.5f, x), root = exp_of_sum (half_sign * sum, half_sign * lo);
  REAL factor = (real)0x1.40d931ff62706p1; /* sqrt(2 pi) */
  if (ANY (x < 0))
    {
      REAL mirrored = (real)0x1.40d931ff62706p0 / (mag * sinpi (x));
      factor = x < 0 ? mirrored : factor;
    }
  REAL result = root * factor * root, whole = nearest_integer (result);
  return is_integer (x) ? whole : result;
}

BUILTIN REAL
tgamma (REAL x)
{
  REAL result = x;
  if (ANY (ABS (x) < MIN_FOR_STIRLING))
    {
      REAL excess, product = steps_to_one (x, &excess), near_one = 1 + excess, both = product * near_one;
      result = (x > 0.5f ? product : (REAL)1) / (x > 0.5f ? near_one : both);
    }
  if (ANY (ABS (x) >= MIN_FOR_STIRLING))
    {
      REAL large = large_tgamma (x);
      result = ABS (x) >= MIN_FOR_STIRLING ? large : result;
    }
  return (x < 0) & is_integer (x) ? (REAL)NAN : result;
}

BUILTIN REAL
lgamma (REAL x)
{
  REAL mag = ABS (x), result = x;
  if (ANY (mag < MIN_FOR_STIRLING))
    {
      /* gamma(x) - 1 keeps its digits at the zeros, 1 and 2. */
      REAL excess, product = steps_to_one (x, &excess), above_one = ((product - 1) - excess) / (1 + excess);
      REAL value = 1 + above_one, lo = above_one - (value - 1), inverse = ABS (FMA (product, excess, product));
      result = log_of_sum (x > 0.5f ? value : inverse, x > 0.5f ? lo : (REAL)0, (REAL)-0.0f);
      result = x > 0.5f ? result : -result;
    }
  if (ANY (mag >= MIN_FOR_STIRLING))
    {
      /* The constant is (ln(2 pi) - 1) / 2. */
      REAL large = FMA (mag - 0.5f, log (mag) - 1, stirling_tail (mag) + (real)0x1.acfe390c97d69p-2);
      if (ANY (x < 0))
        {
          REAL mirrored = -log (ABS (x * sinpi (x)) * (real)M_1_PI) - large;
          mirrored = is_integer (x) ? (REAL)INF : mirrored;
          large = x < 0 ? mirrored : large;
        }
      result = mag >= MIN_FOR_STIRLING ? large : result;
    }
  return result;
}

/* OpenCL gives a pole the sign 0. */
#define LGAMMA_R(space)                                                       \
  BUILTIN REAL lgamma_r (REAL x, space INT *sign)                             \
  {                                                                           \
    MASK is_odd = !is_integer (0.5f * __builtin_elementwise_floor (x));       \
    REAL away_from_poles = (x < 0) & is_odd ? (REAL)-1 : (REAL)1;             \
    *sign = TO (INT, (x <= 0) & is_integer (x) ? (REAL)0 : away_from_poles);  \
    return lgamma (x);                                                        \
  }
EACH_SPACE (LGAMMA_R)
