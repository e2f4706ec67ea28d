/* asin, acos and atan, and their variants that divide by pi. */

/* quarters * pi/2 + radians, divided by pi if `over_pi` is set. */
HELPER REAL
angle_of (REAL quarters, REAL radians, bool over_pi)
{
  return over_pi ? FMA (radians, M_1_PI, 0.5f * quarters)
                       : FMA (quarters, M_PI_2, FMA (quarters, HALF_PI_LO, radians));
}

/* asin(mag) up to a half. Above that acos(mag), which is twice the asin of sqrt((1 - mag) / 2). */
HELPER REAL
reduced_asin (REAL mag)
{
  MASK is_high = mag > 0.5f;
  REAL below_one = FMA (mag, -0.5f, 0.5f), square = mag * mag, root = 2 * sqrt (below_one);
  REAL z = is_high ? below_one : square, r = is_high ? root : mag;
  return asin_polynomial (z) * (z * r) + r;
}

HELPER REAL
asin_kernel (REAL x, bool over_pi)
{
  REAL arc = reduced_asin (ABS (x));
  MASK is_high = ABS (x) > 0.5f;
  return XOR_SIGN (angle_of (is_high ? (REAL)1 : (REAL)0, is_high ? -arc : arc, over_pi), SIGN_OF (x));
}

HELPER REAL
acos_kernel (REAL x, bool over_pi)
{
  REAL arc = XOR_SIGN (reduced_asin (ABS (x)), SIGN_OF (x)), end = x < 0 ? (REAL)2 : (REAL)0;
  MASK is_high = ABS (x) > 0.5f;
  return angle_of (is_high ? end : (REAL)1, is_high ? arc : -arc, over_pi);
}

/* atan2. The argument is reduced to the angle from the nearest axis or diagonal. */
HELPER REAL
atan_kernel (REAL y, REAL x, bool over_pi)
{
  MASK is_steep = ABS (y) > ABS (x), is_left = AS (MASK, x) < 0;
  REAL low = is_steep ? ABS (x) : ABS (y), high = is_steep ? ABS (y) : ABS (x);
  /* The scale keeps the sum from overflowing, and the product from being subnormal. */
  REAL scale = high > 1 ? (REAL)0.25f : (REAL)INTEGER_THRESHOLD, a = low * scale, b = high * scale;
  MASK is_diagonal = a * (real)(1 + M_SQRT2) > b;
  REAL difference = a - b, sum = a + b, r = (is_diagonal ? difference : low) / (is_diagonal ? sum : high);
  r = low == high ? (REAL)0 : r;
  REAL z = r * r, arc = atan_polynomial (z) * (z * r) + r;
  REAL quarters = (is_diagonal | (low == INF)) ? (REAL)0.5f : (REAL)0, from_top = 1 - quarters;
  quarters = is_steep ? from_top : quarters;
  REAL from_left = 2 - quarters;
  return XOR_SIGN (angle_of (is_left ? from_left : quarters, is_steep ^ is_left ? -arc : arc, over_pi), SIGN_OF (y));
}

/* The same where x is 1, in fewer steps. */
HELPER REAL
atan_kernel (REAL y, bool over_pi)
{
  REAL mag = ABS (y), difference = mag - 1, sum = mag + 1;
  MASK is_flat = mag < (real)(M_SQRT2 - 1), is_steep = mag > (real)(M_SQRT2 + 1);
  REAL rise = is_flat ? mag : difference, run = is_flat ? (REAL)1 : sum, quarters = is_flat ? (REAL)0 : (REAL)0.5f;
  REAL r = (is_steep ? (REAL)-1 : rise) / (is_steep ? mag : run), z = r * r;
  return XOR_SIGN (angle_of (is_steep ? (REAL)1 : quarters, atan_polynomial (z) * (z * r) + r, over_pi), SIGN_OF (y));
}

BUILTIN REAL asin (REAL x) { return asin_kernel (x, false); }
BUILTIN REAL asinpi (REAL x) { return asin_kernel (x, true); }
BUILTIN REAL acos (REAL x) { return acos_kernel (x, false); }
BUILTIN REAL acospi (REAL x) { return acos_kernel (x, true); }
BUILTIN REAL atan (REAL y) { return atan_kernel (y, false); }
BUILTIN REAL atanpi (REAL y) { return atan_kernel (y, true); }
BUILTIN REAL atan2 (REAL y, REAL x) { return atan_kernel (y, x, false); }
BUILTIN REAL atan2pi (REAL y, REAL x) { return atan_kernel (y, x, true); }
