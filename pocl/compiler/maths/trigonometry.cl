/* sin, cos and tan, of radians and of half turns. */

/* sin(r + quadrant * pi/2). */
HELPER REAL
turned (REAL sine, REAL cosine, BITS quadrant)
{
  return FLIP ((quadrant & 1) != 0 ? cosine : sine, quadrant << (8 * sizeof (real) - 2) & SIGN_BIT);
}

#define LEAST_FOR_LIBM BY_PRECISION (0x1p21, 0x1p36)

HELPER REAL
sin_and_cos (REAL x, __private REAL *cosine)
{
  REAL size = SIZE (x), shifted = FMA (size, M_2_PI, 1.5f * LEAST_WHOLE), k = shifted - 1.5f * LEAST_WHOLE;
  /* pi/2 in three parts. The first difference is exact. */
  REAL r = FMA (k, -HALF_PI_REST, FMA (k, -M_PI_2, size));
  r = FMA (k, BY_PRECISION (0x1.ee59dap-50, 0x1.f1976b7ed8fbcp-110), r);
  REAL z = r * r, s = sin_polynomial (z) * (z * r) + r, c = (cos_polynomial (z) * z - 0.5f) * z + 1;
  BITS quadrant = AS (BITS, shifted);
  REAL sine = FLIP (turned (s, c, quadrant), SIGN_OF (x));
  *cosine = turned (s, c, quadrant + 1);
  TRUTH is_huge = size >= LEAST_FOR_LIBM;
  if (SELDOM (is_huge))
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
  REAL size = SIZE (x), turn = FMA (nearest_whole (0.5f * size), -2, size);
  REAL k = nearest_whole (2 * turn), r = FMA (k, -0.5f, turn), z = r * r;
  REAL s = FMA (r, M_PI, r * sinpi_polynomial (z)), c = cospi_polynomial (z) * z + 1;
  BITS quadrant = low_bits_of (k);
  *cosine = turned (s, c, quadrant + 1) + 0;
  return FLIP (turned (s, c, quadrant) + 0, SIGN_OF (x));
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
