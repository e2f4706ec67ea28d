// The less common maths functions, and their exact values.
#pragma once
#include "maths_cases.h"

static const long double kPi = 3.141592653589793238462643383279502884L;

static long double exact_sinpi(long double turns) {
  const long double rest = remainderl(turns, 2);
  if (rest == truncl(rest)) return copysignl(0, turns);
  return sinl(kPi * (fabsl(rest) > 0.5L ? copysignl(1, rest) - rest : rest));
}

static long double exact_cospi(long double turns) {
  return sinl(kPi * (0.5L - fabsl(remainderl(turns, 2))));
}

static long double exact_tanpi(long double turns) {
  return exact_sinpi(turns) / exact_cospi(turns);
}

static long double exact_asinpi(long double number) {
  return asinl(number) / kPi;
}

static long double exact_acospi(long double number) {
  return acosl(number) / kPi;
}

static long double exact_atanpi(long double number) {
  return atanl(number) / kPi;
}

static long double exact_atan2pi(long double rise, long double run) {
  return atan2l(rise, run) / kPi;
}

// Where even a long double underflows, the sign of the zero is free.
static long double exact_tgamma(long double number) {
  const long double exact = tgammal(number);
  return exact == 0 ? LDBL_TRUE_MIN : exact;
}

static long double exact_rsqrt(long double number) {
  return 1 / sqrtl(number);
}

static long double exact_rootn(long double number, long double degree) {
  const int whole = saturated(degree);
  if (whole == 0 || (number < 0 && whole % 2 == 0)) return NAN;
  const long double root = powl(fabsl(number), 1.0L / whole);
  return whole % 2 == 0 ? root : copysignl(root, number);
}

static long double fraction_of_frexp(long double number) {
  int exponent = 0;
  return frexpl(number, &exponent);
}

static long double exponent_of_frexp(long double number) {
  return number == 0 || !isfinite(number) ? 0 : ilogbl(number) + 1;
}

static long double fraction_of_modf(long double number) {
  long double whole = 0;
  return modfl(number, &whole);
}

// Its lowest three bits, with its sign. They are all that C promises.
static long double quotient_of_remquo(long double dividend, long double divisor) {
  int quotient = 0;
  return isnan(remquol(dividend, divisor, &quotient)) ? 0 : quotient % 8;
}

// A kernel has the variables z, like x, and n, as many ints. REAL(n) converts those.
static const Function other_functions[] = {
    {"tan", 5, -20, 20, .of_one = tanl},
    {"sincos", 4, -20, 20, sinl, .call = "sincos(x, &z)"},
    {"sincos's cosine", 4, -20, 20, cosl, .call = "(sincos(x, &z), z)"},
    {"sinpi", 4, -4, 4, .of_one = exact_sinpi},
    {"cospi", 4, -4, 4, .of_one = exact_cospi},
    {"tanpi", 6, -4, 4, .of_one = exact_tanpi},
    {"asin", 4, -1, 1, .of_one = asinl},
    {"acos", 4, -1, 1, .of_one = acosl},
    {"atan", 5, -9, 9, .of_one = atanl},
    {"asinpi", 5, -1, 1, .of_one = exact_asinpi},
    {"acospi", 5, -1, 1, .of_one = exact_acospi},
    {"atanpi", 5, -9, 9, .of_one = exact_atanpi},
    {"atan2", 6, -9, 9, NULL, atan2l, ", y"},
    {"atan2pi", 6, -9, 9, NULL, exact_atan2pi, ", y"},
    {"acosh", 4, 1, 9, .of_one = acoshl},
    {"atanh", 5, -1, 1, .of_one = atanhl},
    {"expm1", 3, -4, 4, .of_one = expm1l},
    {"log1p", 2, -1, 4, .of_one = log1pl},
    {"logb", 0, -9, 9, .of_one = logbl},
    {"erfc", 16, -3, 9, .of_one = erfcl},
    {"tgamma", 16, -9, 30, .of_one = exact_tgamma},
    {"sqrt", 0.5, 0, 9, .of_one = sqrtl},
    {"rsqrt", 2, 0, 9, .of_one = exact_rsqrt},
    {"cbrt", 2, -9, 9, .of_one = cbrtl},
    {"rootn", 16, -9, 9, NULL, exact_rootn, ", WHOLE(y)"},
    {"hypot", 4, -9, 9, NULL, hypotl, ", y"},
    {"fdim", 0.5, -9, 9, NULL, fdiml, ", y"},
    {"remainder", 0, -100, 100, NULL, remainderl, ", y"},
    {"remquo", 0, -100, 100, NULL, remainderl, ", y, &n"},
    {"remquo's quotient", 0, -100, 100, NULL, quotient_of_remquo, .call = "(remquo(x, y, &n), REAL(n % 8))"},
    {"frexp", 0, -100, 100, fraction_of_frexp, .call = "frexp(x, &n)"},
    {"frexp's exponent", 0, -100, 100, exponent_of_frexp, .call = "(frexp(x, &n), REAL(n))"},
    {"modf", 0, -9, 9, fraction_of_modf, .call = "modf(x, &z)"},
    {"modf's whole part", 0, -9, 9, truncl, .call = "(modf(x, &z), z)"},
    {"fabs", 0, -9, 9, .of_one = fabsl},
    {"ceil", 0, -9, 9, .of_one = ceill},
    {"floor", 0, -9, 9, .of_one = floorl},
    {"rint", 0, -9, 9, .of_one = rintl},
    {"round", 0, -9, 9, .of_one = roundl},
    {"trunc", 0, -9, 9, .of_one = truncl}};
enum { kOtherFunctions = sizeof other_functions / sizeof *other_functions };
