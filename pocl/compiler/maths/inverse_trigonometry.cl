/* asin, acos and atan, in radians and in half turns. */

/* The angle of so many quarter turns and so many radians. */
HELPER REAL
angle_of (REAL quarters, REAL radians, bool in_half_turns)
{
  return in_half_turns ? FMA (radians, M_1_PI, 0.5f * quarters)
                       : FMA (quarters, M_PI_2, FMA (quarters, HALF_PI_REST, radians));
}

/* asin(size) up to a half, and above that acos(size), which is twice the asin of sqrt((1 - size) / 2). */
HELPER REAL
short_arc (REAL size)
{
  TRUTH is_high = size > 0.5f;
  REAL below_one = FMA (size, -0.5f, 0.5f), square = size * size, root = 2 * sqrt (below_one);
  REAL z = is_high ? below_one : square, r = is_high ? root : size;
  return asin_polynomial (z) * (z * r) + r;
}

HELPER REAL
arc_of_sine (REAL x, bool in_half_turns)
{
  REAL arc = short_arc (SIZE (x));
  TRUTH is_high = SIZE (x) > 0.5f;
  return FLIP (angle_of (is_high ? (REAL)1 : (REAL)0, is_high ? -arc : arc, in_half_turns), SIGN_OF (x));
}

HELPER REAL
arc_of_cosine (REAL x, bool in_half_turns)
{
  REAL arc = FLIP (short_arc (SIZE (x)), SIGN_OF (x)), end = x < 0 ? (REAL)2 : (REAL)0;
  TRUTH is_high = SIZE (x) > 0.5f;
  return angle_of (is_high ? end : (REAL)1, is_high ? arc : -arc, in_half_turns);
}

/* Measures from the nearest axis or diagonal. */
HELPER REAL
arc_of_tangent (REAL y, REAL x, bool in_half_turns)
{
  TRUTH is_steep = SIZE (y) > SIZE (x), is_left = AS (TRUTH, x) < 0;
  REAL low = is_steep ? SIZE (x) : SIZE (y), high = is_steep ? SIZE (y) : SIZE (x);
  /* So that the sum cannot overflow, and the product is no subnormal. */
  REAL scale = high > 1 ? (REAL)0.25f : (REAL)LEAST_WHOLE, a = low * scale, b = high * scale;
  TRUTH is_diagonal = a * (real)(1 + M_SQRT2) > b;
  REAL difference = a - b, sum = a + b, r = (is_diagonal ? difference : low) / (is_diagonal ? sum : high);
  r = low == high ? (REAL)0 : r;
  REAL z = r * r, arc = atan_polynomial (z) * (z * r) + r;
  REAL quarters = (is_diagonal | (low == ENDLESS)) ? (REAL)0.5f : (REAL)0, from_top = 1 - quarters;
  quarters = is_steep ? from_top : quarters;
  REAL from_left = 2 - quarters;
  return FLIP (angle_of (is_left ? from_left : quarters, is_steep ^ is_left ? -arc : arc, in_half_turns), SIGN_OF (y));
}

/* The same where x is 1, in fewer steps. */
HELPER REAL
arc_of_tangent (REAL y, bool in_half_turns)
{
  REAL size = SIZE (y), difference = size - 1, sum = size + 1;
  TRUTH is_flat = size < (real)(M_SQRT2 - 1), is_steep = size > (real)(M_SQRT2 + 1);
  REAL rise = is_flat ? size : difference, run = is_flat ? (REAL)1 : sum, quarters = is_flat ? (REAL)0 : (REAL)0.5f;
  REAL r = (is_steep ? (REAL)-1 : rise) / (is_steep ? size : run), z = r * r;
  return FLIP (angle_of (is_steep ? (REAL)1 : quarters, atan_polynomial (z) * (z * r) + r, in_half_turns), SIGN_OF (y));
}

BUILTIN REAL asin (REAL x) { return arc_of_sine (x, false); }
BUILTIN REAL asinpi (REAL x) { return arc_of_sine (x, true); }
BUILTIN REAL acos (REAL x) { return arc_of_cosine (x, false); }
BUILTIN REAL acospi (REAL x) { return arc_of_cosine (x, true); }
BUILTIN REAL atan (REAL y) { return arc_of_tangent (y, false); }
BUILTIN REAL atanpi (REAL y) { return arc_of_tangent (y, true); }
BUILTIN REAL atan2 (REAL y, REAL x) { return arc_of_tangent (y, x, false); }
BUILTIN REAL atan2pi (REAL y, REAL x) { return arc_of_tangent (y, x, true); }
