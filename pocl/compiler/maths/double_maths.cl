/* Double precision, for inline_maths.cl. tests/fit-polynomials makes the
   polynomials. A "rest" is what a rounded value lacks of the exact one. */

#define SIZE(x) AS (DOUBLE, AS (ULONG, x) & 0x7ffffffffffffffful)
#define SIGN_OF(x) (AS (ULONG, x) & 0x8000000000000000ul)
#define LN2_REST 0x1.abc9e3b39803fp-56

/* For |x| < 2^31. */
HELPER INT
nearest_int (DOUBLE x)
{
  return AS (INT, TO (UINT, AS (ULONG, x + 0x1.8p52)));
}

/* A NaN passes through. */
HELPER DOUBLE
limit (DOUBLE x, double bound)
{
  x = x < -bound ? (DOUBLE)-bound : x;
  return x > bound ? (DOUBLE)bound : x;
}

HELPER DOUBLE
power_of_two (INT n)
{
  return AS (DOUBLE, TO (ULONG, AS (UINT, n) + 1023u) << 52);
}

/* e^(x + rest) * 2^n, for |x| <= ln(2) / 2 and |n| < 2000. */
HELPER DOUBLE
scaled_exp (DOUBLE x, DOUBLE rest, INT n)
{
  DOUBLE r = x + rest;
  DOUBLE p = r * 0x1.add757ca2fb80p-26 + 0x1.28af3c3d759c9p-22;
  p = p * r + 0x1.71deec6bf1cc5p-19;
  p = p * r + 0x1.a01997cc50f6ep-16;
  p = p * r + 0x1.a01a014497af6p-13;
  p = p * r + 0x1.6c16c1852a42dp-10;
  p = p * r + 0x1.1111111122b48p-7;
  p = p * r + 0x1.55555555502a5p-5;
  p = p * r + 0x1.555555555550fp-3;
  p = p * r + 0x1.000000000000bp-1;
  DOUBLE sum = 1.0 + x;
  sum += ((1.0 - sum) + x) + (p * (r * r) + rest);
  /* As in single precision. */
  INT first = n >> 1;
  return sum * power_of_two (first)
         * power_of_two (n < -1076 ? (INT)-1023
                                   : AS (INT, AS (UINT, n) - AS (UINT, first)));
}

HELPER DOUBLE
exp_of_sum (DOUBLE x, DOUBLE rest)
{
  x = limit (x, 750.0);
  INT n = nearest_int (x * M_LOG2E);
  DOUBLE k = TO (DOUBLE, n);
  return scaled_exp (FMA (k, -M_LN2, x), rest - k * LN2_REST, n);
}

BUILTIN DOUBLE
exp (DOUBLE x)
{
  return exp_of_sum (x, (DOUBLE)-0.0);
}

BUILTIN DOUBLE
exp2 (DOUBLE x)
{
  DOUBLE power = limit (x, 1100.0);
  INT n = nearest_int (power);
  DOUBLE f = power - TO (DOUBLE, n), r = f * M_LN2;
  return scaled_exp (r, FMA (f, M_LN2, -r) + f * LN2_REST, n);
}

/* As in single precision. */
HELPER DOUBLE
split (DOUBLE x, __private DOUBLE *e)
{
  const ulong root_half = 0x3fe6a09e667f3bcdul;
  LONG subnormal = x < DBL_MIN;
  ULONG bits = AS (ULONG, x * (subnormal ? (DOUBLE)0x1p52 : (DOUBLE)1.0));
  bits += 0x3ff0000000000000ul - root_half;
  DOUBLE k = TO (DOUBLE, TO (INT, bits >> 52))
             - (subnormal ? (DOUBLE)1075.0 : (DOUBLE)1023.0);
  k = x < (double)INFINITY ? k : x;
  k = x < 0.0 ? (DOUBLE)NAN : k;
  *e = x == 0.0 ? (DOUBLE)-INFINITY : k;
  return AS (DOUBLE, (bits & 0xffffffffffffful) + root_half) - 1.0;
}

/* ln(2) in two parts, of which the first has an exact product with e. */
#define SHORT_LN2 0x1.62e42fefa2p-1
#define SHORT_LN2_REST 0x1.9ef35793c7673p-41

/* ln(1 + f) = 2 atanh(s), and 2 s = f - h + s h, where h = f^2 / 2. */
BUILTIN DOUBLE
log (DOUBLE x)
{
  DOUBLE e, f = split (x, &e);
  DOUBLE s = f / (2.0 + f), z = s * s, h = 0.5 * f * f;
  DOUBLE p = z * 0x1.2f0cdda2299cfp-3 + 0x1.39a0e971ef9a9p-3;
  p = p * z + 0x1.746647fdffceap-3;
  p = p * z + 0x1.c71c51d6a4740p-3;
  p = p * z + 0x1.249249423af78p-2;
  p = p * z + 0x1.999999997f73dp-2;
  p = p * z + 0x1.5555555555594p-1;
  DOUBLE tail = s * (p * z + h) + e * SHORT_LN2_REST;
  return e * SHORT_LN2 + (f + FMA (-0.5 * f, f, tail));
}

/* To 63 bits, with its rest. That is arbitrary unless the result is finite. */
HELPER DOUBLE
wide_log (DOUBLE x, __private DOUBLE *rest)
{
  DOUBLE e, f = split (x, &e);
  DOUBLE d = 2.0 + f, inverse = 1.0 / d, s = f * inverse;
  DOUBLE s_rest = (FMA (-s, d, f) - s * (f - (d - 2.0))) * inverse;
  DOUBLE z = s * s, cube = z * s;
  DOUBLE cube_rest = FMA (z, s, -cube) + s * FMA (s, s, -z);
  DOUBLE p = z * 0x1.eb746e810cfb6p-4 + 0x1.de2654e83d077p-4;
  p = p * z + 0x1.1121116bfdc1ap-3;
  p = p * z + 0x1.3b1360074f642p-3;
  p = p * z + 0x1.745d183dd1c4cp-3;
  p = p * z + 0x1.c71c71c564736p-3;
  p = p * z + 0x1.249249249314fp-2;
  p = p * z + 0x1.9999999999995p-2;

  /* 2 s + 2/3 s^3 + p s^5, and the slope 2 / (1 - z) times the rest of s. */
  DOUBLE third = cube * (2.0 / 3);
  DOUBLE small = FMA (cube, 2.0 / 3, -third) + cube_rest * (2.0 / 3)
                 + cube * (p * z + 0x1.5555555555555p-55)
                 + 2.0 * s_rest * (z * z + z + 1.0);
  DOUBLE series = 2.0 * s + third;
  small += (2.0 * s - series) + third;
  DOUBLE whole = e * SHORT_LN2, sum = whole + series;
  small += ((whole - sum) + series) + e * SHORT_LN2_REST;
  DOUBLE result = sum + small;
  *rest = (sum - result) + small;
  return SIZE (e) < (double)INFINITY ? result : e;
}

HELPER DOUBLE
scaled_log (DOUBLE x, double factor, double factor_rest)
{
  DOUBLE rest, natural = wide_log (x, &rest);
  DOUBLE result = FMA (natural, factor, rest * factor + natural * factor_rest);
  return SIZE (natural) < (double)INFINITY ? result : natural;
}

BUILTIN DOUBLE
log2 (DOUBLE x)
{
  return scaled_log (x, M_LOG2E, 0x1.777d0ffda0d24p-56);
}

BUILTIN DOUBLE
log10 (DOUBLE x)
{
  return scaled_log (x, M_LOG10E, 0x1.95355baaafad3p-57);
}

BUILTIN DOUBLE
pow (DOUBLE x, DOUBLE y)
{
  DOUBLE base = SIZE (x), size = SIZE (y);
  DOUBLE rest, natural = wide_log (base, &rest), product = y * natural;
  rest = FMA (y, natural, -product) + y * rest;
  DOUBLE result = exp_of_sum (product, SIZE (product) < 750.0 ? rest : (DOUBLE)0.0);

  LONG integral = trunc (size) == size;
  LONG odd = integral & (trunc (0.5 * size) != 0.5 * size);
  result = AS (DOUBLE, AS (ULONG, result) | (odd ? SIGN_OF (x) : (ULONG)0));
  LONG imaginary = (x < 0.0) & (base < (double)INFINITY) & !integral;
  LONG one = (y == 0.0) | (x == 1.0) | ((base == 1.0) & (size == (double)INFINITY));

  /* With one of these as a constant exponent, all of the above folds away. */
  LONG simple = (size == 1.0) | (y == 0.5) | (y == 2.0);
  DOUBLE special = one ? (DOUBLE)1.0 : (DOUBLE)NAN;
  if (SELDOM (simple))
    {
      DOUBLE root = base == (double)INFINITY ? base : SIZE (sqrt (x));
      special = y == 0.5 ? root : special;
      special = y == -1.0 ? 1.0 / x : special;
      special = y == 1.0 ? x : special;
      special = y == 2.0 ? x * x : special;
    }
  return imaginary | one | simple ? special : result;
}

BUILTIN DOUBLE
powr (DOUBLE x, DOUBLE y)
{
  DOUBLE rest, natural = wide_log (x, &rest), product = y * natural;
  rest = FMA (y, natural, -product) + y * rest;
  return exp_of_sum (product, SIZE (product) < 750.0 ? rest : (DOUBLE)0.0);
}

BUILTIN DOUBLE
pown (DOUBLE x, INT n)
{
  return pow (x, TO (DOUBLE, n));
}

/* After a step down, more than 53 halvings are left. So a product that was
   rounded on the way ends as zero, and no other is rounded twice. */
BUILTIN DOUBLE
ldexp (DOUBLE x, INT n)
{
  for (int steps = 0; steps < 2; steps++)
    {
      INT step = n > 1023 ? (INT)1023 : n < -1022 ? (INT)-969 : (INT)0;
      x *= power_of_two (step);
      n -= step;
    }
  return x * power_of_two (n > 1023 ? (INT)1023 : n < -1022 ? (INT)-1022 : n);
}

/* As in single precision. */
BUILTIN DOUBLE
fmod (DOUBLE x, DOUBLE y)
{
  DOUBLE size = SIZE (x), step = SIZE (y), quotient = size / step;
  DOUBLE rest = FMA (-trunc (quotient), step, size);
  rest = rest < 0.0 ? rest + step : rest;
  DOUBLE result = AS (DOUBLE, AS (ULONG, rest) | SIGN_OF (x));
  if (SELDOM (!((quotient < 0x1p52) & (step < (double)INFINITY))))
    EACH_LANE LANE (result) = __builtin_fmod (LANE (x), LANE (y));
  return result;
}

#define LEAST_FOR_LIBM 0x1p30

/* sin(x + turns * pi/2), for 0 <= x < LEAST_FOR_LIBM. */
HELPER DOUBLE
turned_sin (DOUBLE x, uint turns)
{
  INT n = nearest_int (x * M_2_PI);
  DOUBLE k = TO (DOUBLE, n);
  /* pi/2 in three parts. The first difference is exact. */
  DOUBLE first = FMA (k, -M_PI_2, x), second = k * 0x1.1a62633145c07p-54;
  DOUBLE r = first - second, z = r * r;
  DOUBLE rest = ((first - r) - second) - FMA (k, 0x1.1a62633145c07p-54, -second)
                + k * 0x1.f1976b7ed8fbcp-110;

  DOUBLE s = z * 0x1.5d8fb7fd338b0p-33 - 0x1.ae5e597d46e37p-26;
  s = s * z + 0x1.71de356509d70p-19;
  s = s * z - 0x1.a01a019bf8225p-13;
  s = s * z + 0x1.111111110f77ep-7;
  s = s * z - 0x1.5555555555548p-3;
  DOUBLE c = z * -0x1.8fa9a72861285p-37 + 0x1.1ee9e17e49e17p-29;
  c = c * z - 0x1.27e4f7f911c9bp-22;
  c = c * z + 0x1.a01a019c97a12p-16;
  c = c * z - 0x1.6c16c16c1504cp-10;
  c = c * z + 0x1.555555555554bp-5;
  DOUBLE half_r = -0.5 * r, rough = FMA (half_r, r, 1.0);
  s = r + (s * (z * r) + rest * rough);
  c = rough + (FMA (half_r, r, 1.0 - rough) + (c * (z * z) - r * rest));

  ULONG quadrant = TO (ULONG, AS (UINT, n) + turns);
  DOUBLE result = (quadrant & 1ul) != 0ul ? c : s;
  return AS (DOUBLE, AS (ULONG, result) ^ (quadrant >> 1 << 63));
}

BUILTIN DOUBLE
sin (DOUBLE x)
{
  DOUBLE result = AS (DOUBLE, AS (ULONG, turned_sin (SIZE (x), 0)) ^ SIGN_OF (x));
  if (SELDOM (SIZE (x) >= LEAST_FOR_LIBM))
    {
      DOUBLE exact = x;
      EACH_LANE LANE (exact) = __builtin_sin (LANE (x));
      result = SIZE (x) >= LEAST_FOR_LIBM ? exact : result;
    }
  return result;
}

BUILTIN DOUBLE
cos (DOUBLE x)
{
  DOUBLE result = turned_sin (SIZE (x), 1);
  if (SELDOM (SIZE (x) >= LEAST_FOR_LIBM))
    {
      DOUBLE exact = x;
      EACH_LANE LANE (exact) = __builtin_cos (LANE (x));
      result = SIZE (x) >= LEAST_FOR_LIBM ? exact : result;
    }
  return result;
}

BUILTIN DOUBLE
erf (DOUBLE x)
{
  DOUBLE size = SIZE (x), result = size;
  if (ANY (size < 1.0))
    {
      DOUBLE z = size * size;
      DOUBLE p = z * 0x1.296e609a1cbd9p-34 - 0x1.4675d488fef9fp-30;
      p = p * z + 0x1.fc77ba102e001p-27;
      p = p * z - 0x1.5f9810fc0cc3fp-23;
      p = p * z + 0x1.b9ee92f3c5200p-20;
      p = p * z - 0x1.f4d3335ad34d6p-17;
      p = p * z + 0x1.f9a335368c5f6p-14;
      p = p * z - 0x1.c02db49afb8cbp-11;
      p = p * z + 0x1.565bcd1298e84p-8;
      p = p * z - 0x1.b82ce312abefep-6;
      p = p * z + 0x1.ce2f21a04362dp-4;
      p = p * z - 0x1.812746b0379fdp-2;
      p = p * z + 0x1.06eba8214db69p-3;
      result = size < 1.0 ? size * p + size : result;
    }
  if (ANY (size >= 1.0))
    {
      /* erfc(x) = e^(p - x^2), and from 6 on that is nothing beside 1. */
      DOUBLE within = limit (size, 6.0), t = within - 1.0;
      DOUBLE p = t * -0x1.4c91676f887adp-38 + 0x1.ff695919a1110p-34;
      p = p * t - 0x1.625fb91eb0f62p-30;
      p = p * t + 0x1.1eb78b9e90574p-27;
      p = p * t - 0x1.190e89058c3bdp-25;
      p = p * t + 0x1.e2bef404235fap-25;
      p = p * t + 0x1.bf65128c0820bp-23;
      p = p * t - 0x1.1ed0eb75f5024p-19;
      p = p * t + 0x1.44b16c5327637p-17;
      p = p * t - 0x1.c863e42e83954p-16;
      p = p * t + 0x1.b9376640bfe56p-16;
      p = p * t + 0x1.f1afd234551b2p-13;
      p = p * t - 0x1.033f58085940ep-9;
      p = p * t + 0x1.48c9d36868f1ep-7;
      p = p * t - 0x1.5477f09912c32p-5;
      p = p * t + 0x1.4150fb975190bp-3;
      p = p * t - 0x1.4726c001b0824p-1;
      p = p * t - 0x1.b2ff7e4f54543p-1;
      DOUBLE complement = exp_of_sum (FMA (-within, within, p), (DOUBLE)-0.0);
      result = size >= 1.0 ? 1.0 - complement : result;
    }
  return AS (DOUBLE, AS (ULONG, result) | SIGN_OF (x));
}
