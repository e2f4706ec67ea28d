/* exp and its kin, with the hyperbolic functions. */

#define EXP_BOUND BY_PRECISION (110, 750)

/* e^(x + rest) * 2^k, for |x| <= ln(2) / 2. */
HELPER REAL
scaled_exp (REAL x, REAL rest, REAL k)
{
  REAL r = x + rest, sum = 1 + x;
  return scaled (sum + (((1 - sum) + x) + (exp_polynomial (r) * (r * r) + rest)), k);
}

/* e^(x + rest). */
HELPER REAL
exp_of_sum (REAL x, REAL rest)
{
  x = limit (x, EXP_BOUND);
  REAL k = nearest_whole (x * (real)M_LOG2E);
  return scaled_exp (FMA (k, -M_LN2, x), rest - k * LN2_REST, k);
}

/* As scaled_exp, but with two roundings. */
HELPER REAL
quick_exp (REAL r, REAL k)
{
  return scaled (1 + (exp_polynomial (r) * (r * r) + r), k);
}

/* e^x * 2^shift. */
HELPER REAL
shifted_exp (REAL x, real shift)
{
  x = limit (x, EXP_BOUND);
  REAL k = nearest_whole (x * (real)M_LOG2E);
  return quick_exp (FMA (k, -LN2_REST, FMA (k, -M_LN2, x)), k + shift);
}

BUILTIN REAL
exp (REAL x)
{
  return shifted_exp (x, (real)-0.0f);
}

BUILTIN REAL
exp2 (REAL x)
{
  REAL power = limit (x, BY_PRECISION (160, 1100)), k = nearest_whole (power), f = power - k;
  return quick_exp (FMA (f, M_LN2, f * LN2_REST), k);
}

/* With the rests, whole powers that fit come out exact. */
BUILTIN REAL
exp10 (REAL x)
{
  REAL power = limit (x, BY_PRECISION (47, 325)), product = power * (real)M_LN10;
  return exp_of_sum (product, FMA (power, M_LN10, -product) + power * REST_OF (M_LN10, -0x1.f48ad494ea3e9p-53));
}

BUILTIN REAL
expm1 (REAL x)
{
  REAL within = at_most (at_least (x, -40), BY_PRECISION (89, 710)), k = nearest_whole (within * (real)M_LOG2E);
  REAL first = FMA (k, -M_LN2, within), rest = k * -LN2_REST, r = first + rest;
  REAL small = first + (exp_polynomial (r) * (r * r) + rest);
  /* The whole power could overflow. */
  REAL half_power = power_of_two (k - 1), large = 2 * FMA (half_power, small, half_power - 0.5f);
  return WITH_SIGN_OF (k == 0 ? small : large, x);
}

BUILTIN REAL
cosh (REAL x)
{
  REAL half_exp_x = shifted_exp (SIZE (x), -1);
  return half_exp_x + 0.25f / half_exp_x;
}

BUILTIN REAL
sinh (REAL x)
{
  REAL size = SIZE (x), half_exp_x = shifted_exp (size, -1), z = x * x;
  /* Below 1, the difference would cancel. */
  REAL small = sinh_polynomial (z) * z * size + size, large = half_exp_x - 0.25f / half_exp_x;
  return FLIP (size < 1 ? small : large, SIGN_OF (x));
}

BUILTIN REAL
tanh (REAL x)
{
  REAL grown = expm1 (2 * at_most (SIZE (x), 20));
  return FLIP (grown / (grown + 2), SIGN_OF (x));
}
