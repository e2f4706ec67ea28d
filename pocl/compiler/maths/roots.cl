/* cbrt, rootn and hypot. */

/* Newton's method, which for the inverse root needs no division. */
BUILTIN REAL
cbrt (REAL x)
{
  REAL e, m = significand (SIZE (x), 1, &e), k = nearest_whole ((e - 1) * (real)(1.0 / 3)), left = FMA (k, -3, e);
  REAL cube = m * power_of_two (left), factor = left == 1 ? (REAL)0x1.965fea53d6e3dp-1 : (REAL)0x1.428a2f98d728bp-1;
  REAL inverse = inverse_cbrt_polynomial (m) * (left == 0 ? (REAL)1 : factor);
  if (DIGITS > 24)
    inverse = FMA (inverse * (real)(1.0 / 3), FMA (-cube * inverse, inverse * inverse, 1), inverse);
  REAL slope = inverse * inverse, root = cube * slope, square = root * root;
  root = FMA (FMA (-square, root, cube) - root * FMA (root, root, -square), slope * (real)(1.0 / 3), root);
  REAL result = FLIP (root * power_of_two (k), SIGN_OF (x));
  return has_exponent (x) ? result : x;
}

BUILTIN REAL
rootn (REAL x, INT n)
{
  REAL degree = TO (REAL, n), inverse = 1 / degree, rest, natural = wide_log (SIZE (x), &rest), power = natural * inverse;
  rest = (FMA (-power, degree, natural) + rest) * inverse;
  REAL size = exp_of_sum (power, SIZE (power) < ENDLESS ? rest : (REAL)0);
  TRUTH is_odd = TO (TRUTH, n & 1) != 0;
  REAL result = FLIP (size, is_odd ? SIGN_OF (x) : (BITS)0);
  return (degree == 0) | ((x < 0) & !is_odd) ? (REAL)NAN : result;
}

/* A power of two brings the larger square into range. */
BUILTIN REAL
hypot (REAL x, REAL y)
{
  const real edge = BY_PRECISION (0x1p50, 0x1p500), step = BY_PRECISION (0x1p99, 0x1p600);
  REAL sum = SIZE (x) + SIZE (y), scale = sum > edge ? (REAL)(1 / step) : (REAL)1;
  scale = sum < 1 / edge ? (REAL)step : scale;
  REAL a = x * scale, b = y * scale, inverse = AS (REAL, AS (BITS, (REAL)1) + AS (BITS, (REAL)1) - AS (BITS, scale));
  /* In this order whichever comes first, so that the arguments can be swapped. */
  TRUTH is_first_larger = SIZE (a) > SIZE (b);
  REAL high = is_first_larger ? a : b, low = is_first_larger ? b : a, result = sqrt (FMA (high, high, low * low)) * inverse;
  return ((SIZE (x) == ENDLESS) | (SIZE (y) == ENDLESS)) ? (REAL)ENDLESS : result;
}
