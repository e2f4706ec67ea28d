/* Takes numbers apart, and puts them together. */

HELPER REAL
fused (REAL a, REAL b, REAL c)
{
  return __builtin_elementwise_fma (a, b, c);
}

HELPER REAL
nearest_whole (REAL x)
{
  return __builtin_elementwise_roundeven (x);
}

/* The low bits of the nearest whole number, for |x| < LEAST_WHOLE / 2. The high bits are arbitrary. */
HELPER BITS
low_bits_of (REAL x)
{
  return AS (BITS, x + 1.5f * LEAST_WHOLE);
}

/* A NaN passes through. */
HELPER REAL
at_most (REAL x, real bound)
{
  return x > bound ? (REAL)bound : x;
}

HELPER REAL
at_least (REAL x, real bound)
{
  return x < bound ? (REAL)bound : x;
}

HELPER REAL
limit (REAL x, real bound)
{
  return at_most (at_least (x, -bound), bound);
}

/* For a whole k of a normal number's range. */
HELPER REAL
power_of_two (REAL k)
{
  return AS (REAL, AS (BITS, k + (LEAST_WHOLE + BIAS)) << (DIGITS - 1));
}

/* x * 2^k, for x near 1 and a whole |k| <= 2 BIAS - 2. Two factors reach subnormals and infinity. An outright zero
   avoids an underflow, which is slow. */
HELPER REAL
scaled (REAL x, REAL k)
{
  BITS sum = AS (BITS, k + (LEAST_WHOLE + 2 * BIAS)), first = sum >> 1;
  REAL second = AS (REAL, (sum - first) << (DIGITS - 1));
  return x * AS (REAL, first << (DIGITS - 1)) * (k < -(BIAS + DIGITS) ? (REAL)0 : second);
}

/* Returns m and sets e such that x = m * 2^e, and least <= m < 2 least. Unless x is positive and finite, m is an
   arbitrary number of that range. */
HELPER REAL
significand (REAL x, real least, __private REAL *e)
{
  const BITS least_bits = AS (BITS, (REAL)least), one = AS (BITS, (REAL)1);
  TRUTH subnormal = x < BY_PRECISION (FLT_MIN, DBL_MIN);
  BITS bits = AS (BITS, x * (subnormal ? (REAL)LEAST_WHOLE : (REAL)1)) + (one - least_bits);
  *e = AS (REAL, bits >> (DIGITS - 1) | AS (BITS, (REAL)LEAST_WHOLE))
       - (subnormal ? (REAL)(LEAST_WHOLE + BIAS + DIGITS - 1) : (REAL)(LEAST_WHOLE + BIAS));
  return AS (REAL, (bits & ~AS (BITS, (REAL)-ENDLESS)) + least_bits);
}

HELPER TRUTH
has_exponent (REAL x)
{
  return (x != 0) & (SIZE (x) < ENDLESS);
}

BUILTIN REAL
logb (REAL x)
{
  REAL e, size = SIZE (x);
  significand (size, 1, &e);
  e = size < ENDLESS ? e : size;
  return x == 0 ? (REAL)-ENDLESS : e;
}

BUILTIN INT
ilogb (REAL x)
{
  REAL e;
  significand (SIZE (x), 1, &e);
  INT result = TO (INT, x == 0) ? (INT)FP_ILOGB0 : TO (INT, e);
  result = TO (INT, SIZE (x) == ENDLESS) ? (INT)INT_MAX : result;
  return TO (INT, x != x) ? (INT)FP_ILOGBNAN : result;
}

#define FREXP(space)                                                          \
  BUILTIN REAL frexp (REAL x, space INT *exponent)                            \
  {                                                                           \
    REAL e, m = FLIP (significand (SIZE (x), 0.5f, &e), SIGN_OF (x));         \
    *exponent = TO (INT, has_exponent (x) ? e : (REAL)0);                     \
    return has_exponent (x) ? m : x;                                          \
  }
EACH_SPACE (FREXP)

#define MODF(space)                                                           \
  BUILTIN REAL modf (REAL x, space REAL *whole)                               \
  {                                                                           \
    REAL part = __builtin_elementwise_trunc (x), fraction = x - part;         \
    *whole = part;                                                            \
    return WITH_SIGN_OF (x == part ? (REAL)0 : fraction, x);                  \
  }
EACH_SPACE (MODF)

BUILTIN REAL
nextafter (REAL x, REAL y)
{
  BITS step = (x < y) == (x > 0) ? (BITS)1 : ~(BITS)0, from_zero = SIGN_OF (y) | 1;
  REAL next = AS (REAL, x == 0 ? from_zero : AS (BITS, x) + step), sum = x + y;
  next = x == y ? y : next;
  return ((x != x) | (y != y)) ? sum : next;
}
