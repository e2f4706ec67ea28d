/* fmod, remainder and remquo. */

/* A rounded quotient below LEAST_WHOLE is at most one too large, and either remainder is exact. */
BUILTIN REAL
fmod (REAL x, REAL y)
{
  REAL size = SIZE (x), step = SIZE (y), quotient = size / step;
  REAL rest = FMA (-__builtin_elementwise_trunc (quotient), step, size), above = rest + step;
  REAL result = FLIP (rest < 0 ? above : rest, SIGN_OF (x));
  if (SELDOM (!((quotient < LEAST_WHOLE) & (step < ENDLESS))))
    EACH_LANE LANE (result) = rarely_fmod (LANE (x), LANE (y));
  return result;
}

/* Sets `times` to the quotient's lowest seven bits, with its sign. */
HELPER REAL
nearest_remainder (REAL x, REAL y, __private INT *times)
{
  REAL size = SIZE (x), step = SIZE (y), quotient = size / step;
  if (SELDOM (quotient > LEAST_WHOLE / 4))
    {
      size = fmod (size, 128 * step);
      quotient = size / step;
    }
  /* Only a quotient that was rounded to a tie can go the wrong way. */
  REAL k = nearest_whole (quotient), rest = FMA (-k, step, size);
  REAL mend = SIZE (rest) > step - SIZE (rest) ? WITH_SIGN_OF ((REAL)1, rest) : (REAL)0;
  rest = FMA (-mend, step, rest);
  rest = ((step == ENDLESS) & (size < ENDLESS)) ? size : rest;
  INT low = TO (INT, rest == rest ? low_bits_of (k + mend) & 127 : (BITS)0);
  *times = TO (INT, SIGN_OF (x) != SIGN_OF (y)) ? -low : low;
  return FLIP (rest, SIGN_OF (x));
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
