/* Maths functions without tables and, for all usual arguments, without calls, so that work-items that use them can
   be vectorised. Each gives the same bits at every vector width. As in double-double arithmetic, "lo" is the low
   part of a value: the exact value minus the rounded one. */

#if !defined(__aarch64__) && !(defined(__AVX2__) && defined(__FMA__))

/* These functions need a fused multiply-add. Without one, the library keeps upstream's versions. */

#elif !defined(WIDTH)

#pragma OPENCL FP_CONTRACT ON

#define UINT PASTE (uint, WIDTH)
#define LONG PASTE (long, WIDTH)
#define ULONG PASTE (ulong, WIDTH)
#define AS(type, x) __builtin_astype ((x), type)
#define HELPER static __attribute__ ((overloadable, always_inline))

/* What differs between scalars and vectors. Scalars have no WIDTH. */
#define IS_VECTOR (WIDTH + 0)
#define UNLIKELY(x) __builtin_expect (ANY (x), 0)

/* These macros use the precision that either_precision.cl is being included for. */
#define SIGN_BIT AS (BITS, (REAL)-0.0f)
#define SIGN_OF(x) (AS (BITS, x) & SIGN_BIT)
#define ABS(x) AS (REAL, AS (BITS, x) & ~SIGN_BIT)
#define XOR_SIGN(x, sign) AS (REAL, AS (BITS, x) ^ (sign))
#define WITH_SIGN_OF(x, other) XOR_SIGN (ABS (x), SIGN_OF (other))
#define FMA(a, b, c) fused ((REAL)(a), (REAL)(b), (REAL)(c))
#define BY_PRECISION(single, wide) ((real)(DIGITS == 24 ? (single) : (wide)))
#define INF ((real)INFINITY)
#define LO_OF(x, lo_of_double) ((real)((x) - (real)(x) + (lo_of_double)))
#define LN2_LO LO_OF (M_LN2, 0x1.abc9e3b39803fp-56)
#define HALF_PI_LO LO_OF (M_PI_2, 0x1.1a62633145c07p-54)
/* From this magnitude up, one ULP is at least 1, so every number is an integer. */
#define INTEGER_THRESHOLD BY_PRECISION (0x1p23, 0x1p52)
#define EACH_SPACE(define) define (private) define (local) define (global) define (generic)

/* These stay calls, which keeps the usual path short. passes/rare_calls.cpp knows them by their names. */
#define RARE static __attribute__ ((overloadable, noinline, cold, const))
RARE float rarely_sin (float x) { return __builtin_sinf (x); }
RARE float rarely_cos (float x) { return __builtin_cosf (x); }
RARE float rarely_fmod (float x, float y) { return __builtin_fmodf (x, y); }
RARE double rarely_sin (double x) { return __builtin_sin (x); }
RARE double rarely_cos (double x) { return __builtin_cos (x); }
RARE double rarely_fmod (double x, double y) { return __builtin_fmod (x, y); }

#define EACH_WIDTH_OF "../maths/inline_maths.cl"
#include "../builtins/each_width.h"

#else

#if IS_VECTOR
#define ANY(x) any (x)
#define LANE(x) x[lane]
#define EACH_LANE for (int lane = 0; lane < WIDTH; lane++)
#define BUILTIN __attribute__ ((overloadable))
#else
#define ANY(x) (x)
#define LANE(x) x
#define EACH_LANE
#define BUILTIN __attribute__ ((overloadable, always_inline))
#endif

#include "polynomials.cl"

#define real float
#define REAL FLOAT
#define BITS UINT
#define MASK INT
#define DIGITS 24
#define BIAS 127
#include "either_precision.cl"

#define real double
#define REAL DOUBLE
#define BITS ULONG
#define MASK LONG
#define DIGITS 53
#define BIAS 1023
#include "either_precision.cl"

#define ALIASES(name, native_name, half_name)                                 \
  BUILTIN FLOAT native_name (FLOAT x) { return name (x); }                    \
  BUILTIN FLOAT half_name (FLOAT x) { return name (x); }
ALIASES (exp, native_exp, half_exp)
ALIASES (exp2, native_exp2, half_exp2)
ALIASES (exp10, native_exp10, half_exp10)
ALIASES (log, native_log, half_log)
ALIASES (log2, native_log2, half_log2)
ALIASES (log10, native_log10, half_log10)
ALIASES (sin, native_sin, half_sin)
ALIASES (cos, native_cos, half_cos)
ALIASES (tan, native_tan, half_tan)

#undef ANY
#undef LANE
#undef EACH_LANE
#undef BUILTIN

#endif
