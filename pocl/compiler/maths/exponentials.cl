/* The exponential and hyperbolic functions. */

#define EXP_BOUND BY_PRECISION (110, 750)

/* e^(x + lo) * 2^k, for |x| <= ln(2) / 2. */
HELPER REAL
scaled_exp (REAL x, REAL lo, REAL k)
{
  REAL r = x + lo, sum = 1 + x;
  return scaled (sum + (((1 - sum) + x) + (exp_polynomial (r) * (r * r) + lo)), k);
}

/* e^(x + lo). */
HELPER REAL
exp_of_sum (REAL x, REAL lo)
{
  x = limit (x, EXP_BOUND);
  REAL k = nearest_integer (x * (real)M_LOG2E);
  return scaled_exp (FMA (k, -M_LN2, x), lo - k * LN2_LO, k);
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
  REAL k = nearest_integer (x * (real)M_LOG2E);
  return quick_exp (FMA (k, -LN2_LO, FMA (k, -M_LN2, x)), k + shift);
}

BUILTIN REAL
exp (REAL x)
{
  return shifted_exp (x, (real)-0.0f);
}

BUILTIN REAL
exp2 (REAL x)
{
  REAL power = limit (x, BY_PRECISION (160, 1100)), k = nearest_integer (power), f = power - k;
  return quick_exp (FMA (f, M_LN2, f * LN2_LO), k);
}

/* The low parts make representable integer powers of ten exact. */
BUILTIN REAL
exp10 (REAL x)
{
  REAL power = limit (x, BY_PRECISION (47, 325)), product = power * (real)M_LN10;
  return exp_of_sum (product, FMA (power, M_LN10, -product) + power * LO_OF (M_LN10, -0x1.f48ad494ea3e9p-53));
}

BUILTIN REAL
expm1 (REAL x)
{
  REAL within = at_most (at_least (x, -40), BY_PRECISION (89, 710)), k = nearest_integer (within * (real)M_LOG2E);
  REAL first = FMA (k, -M_LN2, within), lo = k * -LN2_LO, r = first + lo;
  REAL small = first + (exp_polynomial (r) * (r * r) + lo);
  /* This uses 2^(k - 1), because 2^k could overflow. */
  REAL half_power = power_of_two (k - 1), large = 2 * FMA (half_power, small, half_power - 0.5f);
  return WITH_SIGN_OF (k == 0 ? small : large, x);
}

BUILTIN REAL
cosh (REAL x)
{
  REAL half_exp_x = shifted_exp (ABS (x), -1);
  return half_exp_x + 0.25f / half_exp_x;
}

BUILTIN REAL
sinh (REAL x)
{
  REAL mag = ABS (x), half_exp_x = shifted_exp (mag, -1), z = x * x;
  /* Below 1, the difference would cancel. */
  REAL small = sinh_polynomial (z) * z * mag + mag, large = half_exp_x - 0.25f / half_exp_x;
  return XOR_SIGN (mag < 1 ? small : large, SIGN_OF (x));
}

BUILTIN REAL
tanh (REAL x)
{
  REAL grown = expm1 (2 * at_most (ABS (x), 20));
  return XOR_SIGN (grown / (grown + 2), SIGN_OF (x));
}
