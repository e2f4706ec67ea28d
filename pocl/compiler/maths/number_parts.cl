/* Helpers and builtins that work on a number's exponent and significand. */

HELPER REAL
fused (REAL a, REAL b, REAL c)
{
  return __builtin_elementwise_fma (a, b, c);
}

HELPER REAL
nearest_integer (REAL x)
{
  return __builtin_elementwise_roundeven (x);
}

/* The low bits of the nearest integer, for |x| < INTEGER_THRESHOLD / 2. The high bits are arbitrary. */
HELPER BITS
low_bits_of (REAL x)
{
  return AS (BITS, x + 1.5f * INTEGER_THRESHOLD);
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

/* 2^k, for an integer k in the exponent range of normal numbers. */
HELPER REAL
power_of_two (REAL k)
{
  return AS (REAL, AS (BITS, k + (INTEGER_THRESHOLD + BIAS)) << (DIGITS - 1));
}

/* x * 2^k, for x near 1 and an integer |k| <= 2 BIAS - 2. Using two factors lets the result be subnormal or
   infinite. A very small k multiplies by zero, because an underflow is slow. */
HELPER REAL
scaled (REAL x, REAL k)
{
  BITS sum = AS (BITS, k + (INTEGER_THRESHOLD + 2 * BIAS)), first = sum >> 1;
  REAL second = AS (REAL, (sum - first) << (DIGITS - 1));
  return x * AS (REAL, first << (DIGITS - 1)) * (k < -(BIAS + DIGITS) ? (REAL)0 : second);
}

/* Returns m and sets e such that x = m * 2^e, and least <= m < 2 least. Unless x is positive and finite, m is an
   arbitrary number of that range. */
HELPER REAL
significand (REAL x, real least, __private REAL *e)
{
  const BITS least_bits = AS (BITS, (REAL)least), one = AS (BITS, (REAL)1);
  MASK subnormal = x < BY_PRECISION (FLT_MIN, DBL_MIN);
  BITS bits = AS (BITS, x * (subnormal ? (REAL)INTEGER_THRESHOLD : (REAL)1)) + (one - least_bits);
  *e = AS (REAL, bits >> (DIGITS - 1) | AS (BITS, (REAL)INTEGER_THRESHOLD))
       - (subnormal ? (REAL)(INTEGER_THRESHOLD + BIAS + DIGITS - 1) : (REAL)(INTEGER_THRESHOLD + BIAS));
  return AS (REAL, (bits & ~AS (BITS, (REAL)-INF)) + least_bits);
}

HELPER MASK
has_exponent (REAL x)
{
  return (x != 0) & (ABS (x) < INF);
}

BUILTIN REAL
logb (REAL x)
{
  REAL e, mag = ABS (x);
  significand (mag, 1, &e);
  e = mag < INF ? e : mag;
  return x == 0 ? (REAL)-INF : e;
}

BUILTIN INT
ilogb (REAL x)
{
  REAL e;
  significand (ABS (x), 1, &e);
  INT result = TO (INT, x == 0) ? (INT)FP_ILOGB0 : TO (INT, e);
  result = TO (INT, ABS (x) == INF) ? (INT)INT_MAX : result;
  return TO (INT, x != x) ? (INT)FP_ILOGBNAN : result;
}

#define FREXP(space)                                                          \
  BUILTIN REAL frexp (REAL x, space INT *exponent)                            \
  {                                                                           \
    REAL e, m = XOR_SIGN (significand (ABS (x), 0.5f, &e), SIGN_OF (x));      \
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
