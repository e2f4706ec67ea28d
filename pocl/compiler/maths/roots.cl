/* cbrt, rootn and hypot. */

/* Newton's method, which for the inverse root needs no division. */
BUILTIN REAL
cbrt (REAL x)
{
  REAL e, m = significand (ABS (x), 1, &e), k = nearest_integer ((e - 1) * (real)(1.0 / 3)), left = FMA (k, -3, e);
  REAL cube = m * power_of_two (left), factor = left == 1 ? (REAL)0x1.965fea53d6e3dp-1 : (REAL)0x1.428a2f98d728bp-1;
  REAL inverse = inverse_cbrt_polynomial (m) * (left == 0 ? (REAL)1 : factor);
  if (DIGITS > 24)
    inverse = FMA (inverse * (real)(1.0 / 3), FMA (-cube * inverse, inverse * inverse, 1), inverse);
  REAL slope = inverse * inverse, root = cube * slope, square = root * root;
  root = FMA (FMA (-square, root, cube) - root * FMA (root, root, -square), slope * (real)(1.0 / 3), root);
  REAL result = XOR_SIGN (root * power_of_two (k), SIGN_OF (x));
  return has_exponent (x) ? result : x;
}

BUILTIN REAL
rootn (REAL x, INT n)
{
  REAL degree = TO (REAL, n), inverse = 1 / degree, lo, natural = wide_log (ABS (x), &lo), power = natural * inverse;
  lo = (FMA (-power, degree, natural) + lo) * inverse;
  REAL mag = exp_of_sum (power, ABS (power) < INF ? lo : (REAL)0);
  MASK is_odd = TO (MASK, n & 1) != 0;
  REAL result = XOR_SIGN (mag, is_odd ? SIGN_OF (x) : (BITS)0);
  return (degree == 0) | ((x < 0) & !is_odd) ? (REAL)NAN : result;
}

/* A power of two brings the larger square into range. */
BUILTIN REAL
hypot (REAL x, REAL y)
{
  const real edge = BY_PRECISION (0x1p50, 0x1p500), step = BY_PRECISION (0x1p99, 0x1p600);
  REAL sum = ABS (x) + ABS (y), scale = sum > edge ? (REAL)(1 / step) : (REAL)1;
  scale = sum < 1 / edge ? (REAL)step : scale;
  REAL a = x * scale, b = y * scale, inverse = AS (REAL, AS (BITS, (REAL)1) + AS (BITS, (REAL)1) - AS (BITS, scale));
  /* Ordering by magnitude makes hypot(x, y) equal hypot(y, x). */
  MASK is_first_larger = ABS (a) > ABS (b);
  REAL high = is_first_larger ? a : b, low = is_first_larger ? b : a, result = sqrt (FMA (high, high, low * low)) * inverse;
  return ((ABS (x) == INF) | (ABS (y) == INF)) ? (REAL)INF : result;
}
