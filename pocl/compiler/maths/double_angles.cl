/* Brings a double's angle down to a quarter turn. */

/* For x >= 0, as r + quadrant * pi/2: returns sin(r), and sets cosine to cos(r). For a huge x, r is x. */
HELPER DOUBLE
reduced_sin (DOUBLE x, __private DOUBLE *cosine, __private ULONG *quadrant)
{
  DOUBLE k = nearest_whole (x * M_2_PI);
  /* pi/2 in three parts. The first difference is exact. */
  DOUBLE r = FMA (k, 0x1.f1976b7ed8fbcp-110, FMA (k, -HALF_PI_REST, FMA (k, -M_PI_2, x))), z = r * r;
  DOUBLE sine = sin_polynomial (z) * (z * r) + r;
  *cosine = (cos_polynomial (z) * z - 0.5) * z + 1.0;
  *quadrant = low_bits_of (k);
  LONG large = x >= 0x1p30;
  if (SELDOM (large))
    {
      DOUBLE large_sine = x, large_cosine = x;
      EACH_LANE LANE (large_sine) = __builtin_sin (LANE (x)), LANE (large_cosine) = __builtin_cos (LANE (x));
      sine = large ? large_sine : sine;
      *cosine = large ? large_cosine : *cosine;
      *quadrant = large ? (ULONG)0 : *quadrant;
    }
  return sine;
}
