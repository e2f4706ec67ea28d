/* The logarithms and the inverse hyperbolic functions. */

/* ln(2) in two parts, of which the first has an exact product with an exponent. */
#define LN2_HEAD BY_PRECISION (0x1.62e4p-1, 0x1.62e42fefa2p-1)
#define LN2_TAIL BY_PRECISION (0x1.7f7d1cp-20, 0x1.9ef35793c7673p-41)

/* Returns f and sets e such that x = (1 + f) * 2^e, where 1 + f lies between sqrt(1/2) and sqrt(2). Unless x is
   positive and finite, f is arbitrary and e is the logarithm of x. */
HELPER REAL
split (REAL x, __private REAL *e)
{
  REAL k, m = significand (x, (real)M_SQRT1_2, &k);
  k = x < INF ? k : x;
  k = x < 0 ? (REAL)NAN : k;
  *e = x == 0 ? (REAL)-INF : k;
  return m - 1;
}

/* ln(1 + f) - f. For ln(1 + f) = 2 atanh(s), and 2 s = f - h + s h, where h = f^2 / 2. */
HELPER REAL
log_tail (REAL f)
{
  REAL s = f / (2 + f), z = s * s, half_f = 0.5f * f;
  return FMA (-half_f, f, s * (log_polynomial (z) * z + half_f * f));
}

HELPER REAL
log_of_parts (REAL f, REAL e)
{
  return e * LN2_HEAD + (f + (e * LN2_TAIL + log_tail (f)));
}

BUILTIN REAL
log (REAL x)
{
  REAL e, f = split (x, &e);
  return log_of_parts (f, e);
}

BUILTIN REAL
log2 (REAL x)
{
  REAL e, f = split (x, &e);
  /* log2(e) = 1 + 0.4426..., and f itself is exact. */
  return e + (f + (f * (real)0x1.c551d94ae0bf8p-2 + log_tail (f) * (real)M_LOG2E));
}

/* The low parts make the result exact for powers of ten. */
BUILTIN REAL
log10 (REAL x)
{
  /* log10(2) in two parts, as ln(2) is. */
  const real whole = BY_PRECISION (0x1.3442p-2, 0x1.34413509f6p-2);
  const real whole_lo = BY_PRECISION (-0x1.95ec1p-19, 0x1.9fef311f12b36p-42);
  REAL e, f = split (x, &e);
  REAL first = e * whole, second = f * (real)M_LOG10E, sum = first + second;
  REAL lo = ((first - sum) + second) + FMA (f, M_LOG10E, -second)
              + (f * LO_OF (M_LOG10E, 0x1.95355baaafad3p-57) + e * whole_lo);
  REAL result = sum + FMA (log_tail (f), M_LOG10E, lo);
  return ABS (e) < INF ? result : e;
}

/* ln((x + lo) * 2^shift), where lo is below one ULP of x. */
HELPER REAL
log_of_sum (REAL x, REAL lo, REAL shift)
{
  REAL e, f = split (x, &e);
  REAL corrected = FMA (lo, power_of_two (-e), f);
  return log_of_parts (ABS (e) < 64 ? corrected : f, e + shift);
}

HELPER REAL
shifted_log1p (REAL x, REAL shift)
{
  REAL sum = 1 + x;
  return log_of_sum (sum, x - (sum - 1), shift);
}

BUILTIN REAL
log1p (REAL x)
{
  return WITH_SIGN_OF (shifted_log1p (x, (REAL)-0.0f), x);
}

/* ln(1 + small), or ln(2 x) where x is so large that 1 is negligible. */
HELPER REAL
log1p_unless_huge (REAL x, REAL small)
{
  MASK is_large = x > INTEGER_THRESHOLD;
  return shifted_log1p (is_large ? x : small, is_large ? (REAL)1 : (REAL)0);
}

BUILTIN REAL
asinh (REAL x)
{
  REAL mag = ABS (x);
  return XOR_SIGN (log1p_unless_huge (mag, FMA (mag, mag / (1 + sqrt (FMA (x, x, 1))), mag)), SIGN_OF (x));
}

BUILTIN REAL
acosh (REAL x)
{
  REAL above = x - 1, result = log1p_unless_huge (x, above + sqrt (FMA (above, above, above + above)));
  return x < 1 ? (REAL)NAN : result;
}

BUILTIN REAL
atanh (REAL x)
{
  REAL mag = ABS (x);
  return XOR_SIGN (0.5f * shifted_log1p ((mag + mag) / (1 - mag), (REAL)-0.0f), SIGN_OF (x));
}
