/* Maths functions without tables and, for all usual arguments, without calls,
   so that work-items that use them can be vectorised.

   The file includes itself once for each vector width. */

#if !defined(__AVX2__) || !defined(__FMA__)

/* Without masked loads, most conditions keep a kernel scalar, and there
   libm's tables are faster. The library keeps its own versions. */

#elif !defined(WIDTH)

#pragma OPENCL FP_CONTRACT ON

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_ (a, b)
#define FLOAT PASTE (float, WIDTH)
#define DOUBLE PASTE (double, WIDTH)
#define INT PASTE (int, WIDTH)
#define UINT PASTE (uint, WIDTH)
#define LONG PASTE (long, WIDTH)
#define ULONG PASTE (ulong, WIDTH)
#define AS(type, x) __builtin_astype ((x), type)
#define ABS(x) AS (FLOAT, AS (UINT, x) & 0x7fffffffu)
#define SELDOM(x) __builtin_expect (ANY (x), 0)
#define HELPER static __attribute__ ((overloadable, always_inline))

#define WIDTH
#define TO(type, x) ((type)(x))
#define ANY(x) (x)
#define FMA __builtin_fma
#define FMAF __builtin_fmaf
#define LANE(x) x
#define EACH_LANE
#define BUILTIN __attribute__ ((overloadable, always_inline))
#include "inline_maths.cl"
#undef WIDTH
#undef TO
#undef ANY
#undef FMA
#undef FMAF
#undef LANE
#undef EACH_LANE
#undef BUILTIN

#define TO(type, x) __builtin_convertvector ((x), type)
#define ANY(x) any (x)
#define FMA(a, b, c) fma ((DOUBLE)(a), (DOUBLE)(b), (DOUBLE)(c))
#define FMAF fma
#define LANE(x) x[lane]
#define EACH_LANE for (int lane = 0; lane < WIDTH; lane++)
#define BUILTIN __attribute__ ((overloadable))
#define WIDTH 2
#include "inline_maths.cl"
#undef WIDTH
#define WIDTH 3
#include "inline_maths.cl"
#undef WIDTH
#define WIDTH 4
#include "inline_maths.cl"
#undef WIDTH
#define WIDTH 8
#include "inline_maths.cl"
#undef WIDTH
#define WIDTH 16
#include "inline_maths.cl"

#else

#include "float_maths.cl"
#include "double_maths.cl"

#endif
