/* sin, cos and tan, and sinpi, cospi and tanpi. */

/* sin(r + quadrant * pi/2). */
HELPER REAL
sin_in_quadrant (REAL sine, REAL cosine, BITS quadrant)
{
  return XOR_SIGN ((quadrant & 1) != 0 ? cosine : sine, quadrant << (8 * sizeof (real) - 2) & SIGN_BIT);
}

#define MIN_FOR_LIBM BY_PRECISION (0x1p21, 0x1p36)

HELPER REAL
sin_and_cos (REAL x, __private REAL *cosine)
{
  REAL mag = ABS (x), shifted = FMA (mag, M_2_PI, 1.5f * INTEGER_THRESHOLD), k = shifted - 1.5f * INTEGER_THRESHOLD;
  /* pi/2 in three parts. The first difference is exact. */
  REAL r = FMA (k, -HALF_PI_LO, FMA (k, -M_PI_2, mag));
  r = FMA (k, BY_PRECISION (0x1.ee59dap-50, 0x1.f1976b7ed8fbcp-110), r);
  REAL z = r * r, s = sin_polynomial (z) * (z * r) + r, c = (cos_polynomial (z) * z - 0.5f) * z + 1;
  BITS quadrant = AS (BITS, shifted);
  REAL sine = XOR_SIGN (sin_in_quadrant (s, c, quadrant), SIGN_OF (x));
  *cosine = sin_in_quadrant (s, c, quadrant + 1);
  MASK is_huge = mag >= MIN_FOR_LIBM;
  if (UNLIKELY (is_huge))
    {
      REAL huge_sine = x, huge_cosine = x;
      EACH_LANE LANE (huge_sine) = rarely_sin (LANE (x));
      EACH_LANE LANE (huge_cosine) = rarely_cos (LANE (x));
      sine = is_huge ? huge_sine : sine;
      *cosine = is_huge ? huge_cosine : *cosine;
    }
  return sine;
}

BUILTIN REAL
sin (REAL x)
{
  REAL cosine;
  return sin_and_cos (x, &cosine);
}

BUILTIN REAL
cos (REAL x)
{
  REAL cosine;
  sin_and_cos (x, &cosine);
  return cosine;
}

BUILTIN REAL
tan (REAL x)
{
  REAL cosine, sine = sin_and_cos (x, &cosine);
  return sine / cosine;
}

#define SINCOS(space)                                                         \
  BUILTIN REAL sincos (REAL x, space REAL *cosine)                            \
  {                                                                           \
    REAL own, sine = sin_and_cos (x, &own);                                   \
    *cosine = own;                                                            \
    return sine;                                                              \
  }
EACH_SPACE (SINCOS)

/* Both differences are exact. Adding 0 makes a zero positive. */
HELPER REAL
sinpi_and_cospi (REAL x, __private REAL *cosine)
{
  REAL mag = ABS (x), turn = FMA (nearest_integer (0.5f * mag), -2, mag);
  REAL k = nearest_integer (2 * turn), r = FMA (k, -0.5f, turn), z = r * r;
  REAL s = FMA (r, M_PI, r * sinpi_polynomial (z)), c = cospi_polynomial (z) * z + 1;
  BITS quadrant = low_bits_of (k);
  *cosine = sin_in_quadrant (s, c, quadrant + 1) + 0;
  return XOR_SIGN (sin_in_quadrant (s, c, quadrant) + 0, SIGN_OF (x));
}

BUILTIN REAL
sinpi (REAL x)
{
  REAL cosine;
  return sinpi_and_cospi (x, &cosine);
}

BUILTIN REAL
cospi (REAL x)
{
  REAL cosine;
  sinpi_and_cospi (x, &cosine);
  return cosine;
}

BUILTIN REAL
tanpi (REAL x)
{
  REAL cosine, sine = sinpi_and_cospi (x, &cosine);
  return sine / cosine;
}
