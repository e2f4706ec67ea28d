/* fmod, remainder and remquo. */

/* A rounded quotient below INTEGER_THRESHOLD is at most one too large, and either remainder is exact. */
BUILTIN REAL
fmod (REAL x, REAL y)
{
  REAL mag = ABS (x), step = ABS (y), quotient = mag / step;
  REAL rest = FMA (-__builtin_elementwise_trunc (quotient), step, mag), above = rest + step;
  REAL result = XOR_SIGN (rest < 0 ? above : rest, SIGN_OF (x));
  if (UNLIKELY (!((quotient < INTEGER_THRESHOLD) & (step < INF))))
    EACH_LANE LANE (result) = rarely_fmod (LANE (x), LANE (y));
  return result;
}

/* Sets `times` to the quotient's lowest seven bits, with its sign. */
HELPER REAL
nearest_remainder (REAL x, REAL y, __private INT *times)
{
  REAL mag = ABS (x), step = ABS (y), quotient = mag / step;
  if (UNLIKELY (quotient > INTEGER_THRESHOLD / 4))
    {
      mag = fmod (mag, 128 * step);
      quotient = mag / step;
    }
  /* Only a quotient that was rounded to a tie can go the wrong way. */
  REAL k = nearest_integer (quotient), rest = FMA (-k, step, mag);
  REAL correction = ABS (rest) > step - ABS (rest) ? WITH_SIGN_OF ((REAL)1, rest) : (REAL)0;
  rest = FMA (-correction, step, rest);
  rest = ((step == INF) & (mag < INF)) ? mag : rest;
  INT low = TO (INT, rest == rest ? low_bits_of (k + correction) & 127 : (BITS)0);
  *times = TO (INT, SIGN_OF (x) != SIGN_OF (y)) ? -low : low;
  return XOR_SIGN (rest, SIGN_OF (x));
}

BUILTIN REAL
remainder (REAL x, REAL y)
{
  INT times;
  return nearest_remainder (x, y, &times);
}

#define REMQUO(space)                                                         \
  BUILTIN REAL remquo (REAL x, REAL y, space INT *quotient)                   \
  {                                                                           \
    INT times;                                                                \
    REAL rest = nearest_remainder (x, y, &times);                             \
    *quotient = times;                                                        \
    return rest;                                                              \
  }
EACH_SPACE (REMQUO)
