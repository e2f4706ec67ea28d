/* Single precision, for inline_maths.cl. Polynomials are Taylor series. */

/* For |x| < 2^22. The sum's last bit has the weight 1. */
HELPER INT
nearest_int (FLOAT x)
{
  return AS (INT, AS (UINT, x + 0x1.8p23f) - 0x4b400000u);
}

/* A NaN passes through. */
HELPER FLOAT
limit (FLOAT x, float bound)
{
  x = x < -bound ? (FLOAT)-bound : x;
  return x > bound ? (FLOAT)bound : x;
}

/* e^r * 2^n, for |r| <= ln(2) / 2 and |n| < 250. */
HELPER FLOAT
scaled_exp (FLOAT r, INT n)
{
  FLOAT p = r * (1.0f / 5040) + 1.0f / 720;
  p = p * r + 1.0f / 120;
  p = p * r + 1.0f / 24;
  p = p * r + 1.0f / 6;
  p = p * r + 0.5f;
  p = 1.0f + (p * (r * r) + r);
  /* Two factors reach subnormals and infinity. An outright zero avoids an
     underflow, which is slow. */
  UINT first = AS (UINT, n >> 1);
  FLOAT second = AS (FLOAT, (AS (UINT, n) - first + 127u) << 23);
  return p * AS (FLOAT, (first + 127u) << 23)
         * (n < -150 ? (FLOAT)0.0f : second);
}

/* e^x * 2^shift. */
HELPER FLOAT
shifted_exp (FLOAT x, int shift)
{
  x = limit (x, 110.0f);
  INT n = nearest_int (x * M_LOG2E_F);
  FLOAT k = TO (FLOAT, n);
  /* ln(2) in two parts; the first product is exact. */
  return scaled_exp (x - k * 0x1.62e4p-1f - k * 0x1.7f7d1cp-20f, n + shift);
}

BUILTIN FLOAT
exp (FLOAT x)
{
  return shifted_exp (x, 0);
}

BUILTIN FLOAT
cosh (FLOAT x)
{
  FLOAT half_exp_x = shifted_exp (ABS (x), -1);
  return half_exp_x + 0.25f / half_exp_x;
}

BUILTIN FLOAT
sinh (FLOAT x)
{
  FLOAT size = ABS (x), half_exp_x = shifted_exp (size, -1), z = x * x;
  /* Below 1, the difference would cancel. */
  FLOAT p = z * (1.0f / 362880) + 1.0f / 5040;
  p = p * z + 1.0f / 120;
  p = p * z + 1.0f / 6;
  FLOAT result = size < 1.0f ? p * z * size + size
                             : half_exp_x - 0.25f / half_exp_x;
  return AS (FLOAT, AS (UINT, result) | (AS (UINT, x) & 0x80000000u));
}

BUILTIN FLOAT
exp2 (FLOAT x)
{
  FLOAT power = limit (x, 160.0f);
  INT n = nearest_int (power);
  return scaled_exp ((power - TO (FLOAT, n)) * M_LN2_F, n);
}

/* Returns f and sets e such that x = (1 + f) * 2^e, where 1 + f lies between
   sqrt(1/2) and sqrt(2). Unless x is positive and finite, f is arbitrary and e
   is the logarithm of x. */
HELPER FLOAT
split (FLOAT x, __private FLOAT *e)
{
  const uint root_half = 0x3f3504f3u;
  INT subnormal = x < FLT_MIN;
  UINT bits = AS (UINT, x * (subnormal ? (FLOAT)0x1p23f : (FLOAT)1.0f));
  bits -= root_half;
  FLOAT k = TO (FLOAT, (AS (INT, bits) >> 23) - (subnormal ? (INT)23 : (INT)0));
  k = x < INFINITY ? k : x;
  k = x < 0.0f ? (FLOAT)NAN : k;
  *e = x == 0.0f ? (FLOAT)-INFINITY : k;
  return AS (FLOAT, (bits & 0x7fffffu) + root_half) - 1.0f;
}

/* ln(1 + f) - f, from ln(1 + f) = 2 atanh(s) and 2 s = f - s f. */
HELPER FLOAT
log_tail (FLOAT f)
{
  FLOAT s = f / (2.0f + f), z = s * s;
  FLOAT p = z * (2.0f / 9) + 2.0f / 7;
  p = p * z + 2.0f / 5;
  p = p * z + 2.0f / 3;
  return s * (p * z - f);
}

BUILTIN FLOAT
log (FLOAT x)
{
  FLOAT e, f = split (x, &e);
  return e * 0x1.62e4p-1f + (f + (e * 0x1.7f7d1cp-20f + log_tail (f)));
}

BUILTIN FLOAT
log2 (FLOAT x)
{
  FLOAT e, f = split (x, &e);
  /* log2(e) = 1 + 0.4426..., and f itself is exact. */
  return e + (f + (f * 0.44269504089f + log_tail (f) * M_LOG2E_F));
}

/* To 38 bits, so that the callers' exact cases come out exact. */
HELPER DOUBLE
wide_log2 (FLOAT x)
{
  FLOAT e;
  DOUBLE f = TO (DOUBLE, split (x, &e));
  DOUBLE s = f / (2.0 + f), z = s * s, zz = z * z;
  DOUBLE p = zz * (1.0 / 13) + (z * (1.0 / 11) + 1.0 / 9);
  p = p * zz + (z * (1.0 / 7) + 1.0 / 5);
  p = p * zz + (z * (1.0 / 3) + 1.0);
  return p * (s * (2 * M_LOG2E)) + TO (DOUBLE, e);
}

HELPER FLOAT
wide_exp2 (DOUBLE x)
{
  x = x < -160.0 ? (DOUBLE)-160.0 : x;
  x = x > 160.0 ? (DOUBLE)160.0 : x;
  INT n = nearest_int (TO (FLOAT, x));
  DOUBLE r = (x - TO (DOUBLE, n)) * M_LN2, rr = r * r;
  DOUBLE p = rr * (1.0 / 40320) + (r * (1.0 / 5040) + 1.0 / 720);
  p = p * rr + (r * (1.0 / 120) + 1.0 / 24);
  p = p * rr + (r * (1.0 / 6) + 0.5);
  p = p * rr + (r + 1.0);
  return TO (FLOAT, p * AS (DOUBLE, TO (ULONG, AS (UINT, n) + 1023u) << 52));
}

BUILTIN FLOAT
log10 (FLOAT x)
{
  return TO (FLOAT, wide_log2 (x) * (M_LN2 / M_LN10));
}

BUILTIN FLOAT
pow (FLOAT x, FLOAT y)
{
  FLOAT base = ABS (x), size = ABS (y);
  FLOAT result = wide_exp2 (TO (DOUBLE, y) * wide_log2 (base));

  /* From 2^24 on, every float is an even integer. */
  size = size < 0x1p24f ? size : (FLOAT)0x1p24f;
  INT whole = TO (INT, size);
  INT integral = TO (FLOAT, whole) == size;
  UINT sign = integral ? AS (UINT, x) & (AS (UINT, whole) << 31) : (UINT)0;
  result = AS (FLOAT, AS (UINT, result) | sign);
  INT imaginary = (x < 0.0f) & (base < INFINITY) & !integral;
  INT one = (y == 0.0f) | (x == 1.0f) | ((base == 1.0f) & (ABS (y) == INFINITY));

  /* With one of these as a constant exponent, all of the above folds away. */
  INT simple = (ABS (y) == 1.0f) | (y == 0.5f) | (y == 2.0f);
  FLOAT root = ABS (sqrt (x)), inverse = 1.0f / x, square = x * x;
  FLOAT special = one ? (FLOAT)1.0f : (FLOAT)NAN;
  root = base == INFINITY ? base : root;
  special = y == 0.5f ? root : special;
  special = y == -1.0f ? inverse : special;
  special = y == 1.0f ? x : special;
  special = y == 2.0f ? square : special;
  return imaginary | one | simple ? special : result;
}

/* Its special cases are those of this very formula. */
BUILTIN FLOAT
powr (FLOAT x, FLOAT y)
{
  return wide_exp2 (TO (DOUBLE, y) * wide_log2 (x));
}

BUILTIN FLOAT
pown (FLOAT x, INT n)
{
  FLOAT size = wide_exp2 (TO (DOUBLE, n) * wide_log2 (ABS (x)));
  FLOAT result
      = AS (FLOAT, AS (UINT, size) | (AS (UINT, x) & AS (UINT, n) << 31));
  return n == 0 ? (FLOAT)1.0f : n == 2 ? x * x : result;
}

/* The product is exact, so it is rounded only once. */
BUILTIN FLOAT
ldexp (FLOAT x, INT n)
{
  n = n < -300 ? (INT)-300 : n > 300 ? (INT)300 : n;
  return TO (FLOAT,
             TO (DOUBLE, x) * AS (DOUBLE, TO (ULONG, n + 1023) << 52));
}

/* A rounded quotient below 2^23 is at most one too large, and either
   remainder is exact. */
BUILTIN FLOAT
fmod (FLOAT x, FLOAT y)
{
  FLOAT size = ABS (x), step = ABS (y), quotient = size / step;
  FLOAT rest = FMAF (-trunc (quotient), step, size);
  rest = rest < 0.0f ? rest + step : rest;
  FLOAT result = AS (FLOAT, AS (UINT, rest) | (AS (UINT, x) & 0x80000000u));
  if (SELDOM (!((quotient < 0x1p23f) & (step < INFINITY))))
    EACH_LANE LANE (result) = __builtin_fmodf (LANE (x), LANE (y));
  return result;
}

/* Returns r and sets quadrant such that x = r + quadrant * pi/2, modulo 2 pi.
   For x >= 2^13: multiplies its 24 bits by the 96 bits of 2/pi that matter. */
HELPER FLOAT
reduce_large (FLOAT x, __private UINT *quadrant)
{
  UINT position = (AS (UINT, x) >> 23) - 120u;
  UINT a = 0u, b = 0xa2f9836eu, c = 0x4e441529u, d = 0xfc2757d1u;
#define SLIDE(from, next)                                                     \
  a = position >= from ? b : a;                                               \
  b = position >= from ? c : b;                                               \
  c = position >= from ? d : c;                                               \
  d = position >= from ? (UINT)next : d
  SLIDE (32u, 0xf534ddc0u);
  SLIDE (64u, 0xdb629599u);
  SLIDE (96u, 0x3c439041u);
  SLIDE (128u, 0xfe5163abu);
  UINT left = position & 31u, right = 31u - left;
  a = a << left | b >> 1 >> right;
  b = b << left | c >> 1 >> right;
  c = c << left | d >> 1 >> right;

  /* high:low is the product in fixed point, with two bits before the point. */
  UINT m = (AS (UINT, x) & 0x7fffffu) | 0x800000u;
  ULONG product = TO (ULONG, m) * TO (ULONG, b)
                  + (TO (ULONG, m) * TO (ULONG, c) >> 32);
  UINT high = m * a + TO (UINT, product >> 32), low = TO (UINT, product);
  *quadrant = (high + 0x20000000u) >> 30;
  DOUBLE fraction = TO (DOUBLE, AS (INT, low >> 1)) * 0x1p-29
                    + TO (DOUBLE, AS (INT, high << 2));
  FLOAT r = TO (FLOAT, fraction * (M_PI_2 * 0x1p-32));
  return x < INFINITY ? r : (FLOAT)NAN;
}

/* sin(x + turns * pi/2), for x >= 0. */
HELPER FLOAT
turned_sin (FLOAT x, uint turns)
{
  INT n = nearest_int (x * M_2_PI_F);
  DOUBLE k = TO (DOUBLE, n);
  /* pi/2 in two parts; the first product is exact. */
  FLOAT r = TO (FLOAT, TO (DOUBLE, x) - k * 0x1.921fb544p0
                           - k * 0x1.0b4611a626331p-34);
  UINT quadrant = AS (UINT, n);
  INT large = x >= 0x1p13f;
  if (SELDOM (large))
    {
      UINT large_quadrant;
      FLOAT large_r = reduce_large (x, &large_quadrant);
      r = large ? large_r : r;
      quadrant = large ? large_quadrant : quadrant;
    }
  quadrant += turns;

  FLOAT z = r * r;
  FLOAT s = z * (1.0f / 362880) - 1.0f / 5040;
  s = s * z + 1.0f / 120;
  s = s * z - 1.0f / 6;
  s = s * (z * r) + r;
  FLOAT c = z * (-1.0f / 3628800) + 1.0f / 40320;
  c = c * z - 1.0f / 720;
  c = c * z + 1.0f / 24;
  c = c * z - 0.5f;
  c = c * z + 1.0f;
  FLOAT result = (quadrant & 1u) != 0u ? c : s;
  return AS (FLOAT, AS (UINT, result) ^ (quadrant >> 1 << 31));
}

BUILTIN FLOAT
sin (FLOAT x)
{
  UINT sign = AS (UINT, x) & 0x80000000u;
  return AS (FLOAT, AS (UINT, turned_sin (ABS (x), 0)) ^ sign);
}

BUILTIN FLOAT
cos (FLOAT x)
{
  return turned_sin (ABS (x), 1);
}

#define ALIASES(name, native_name, half_name)                                 \
  BUILTIN FLOAT native_name (FLOAT x) { return name (x); }                    \
  BUILTIN FLOAT half_name (FLOAT x) { return name (x); }
ALIASES (exp, native_exp, half_exp)
ALIASES (exp2, native_exp2, half_exp2)
ALIASES (log, native_log, half_log)
ALIASES (log2, native_log2, half_log2)
ALIASES (log10, native_log10, half_log10)
ALIASES (sin, native_sin, half_sin)
ALIASES (cos, native_cos, half_cos)
