/* tgamma for x86 CPUs that cannot run ../maths/. SLEEF's exceeds OpenCL's error bound where the result underflows. */

#if defined(__aarch64__) || (defined(__AVX2__) && defined(__FMA__))

#elif !defined(WIDTH)

double Sleef_tgamma_u10 (double);

/* tgamma(x) is tgamma(x + 1) / x, and each of these additions is exact. Below -200 every result rounds to zero. */
double _CL_OVERLOADABLE
tgamma (double x)
{
  double product = 1;
  if (x > -200)
    for (; x < -168; x += 1)
      product *= x;
  return Sleef_tgamma_u10 (x) / product;
}

float _CL_OVERLOADABLE
tgamma (float x)
{
  return (float)tgamma ((double)x);
}

#define EACH_WIDTH_OF "tgamma_without_fma.cl"
#include "each_width.h"

#elif WIDTH + 0

#define TGAMMA_OF_EACH_LANE(type)                                             \
  type _CL_OVERLOADABLE tgamma (type x)                                       \
  {                                                                           \
    for (int lane = 0; lane < WIDTH; lane++)                                  \
      x[lane] = tgamma (x[lane]);                                             \
    return x;                                                                 \
  }
TGAMMA_OF_EACH_LANE (FLOAT)
TGAMMA_OF_EACH_LANE (DOUBLE)

#endif
