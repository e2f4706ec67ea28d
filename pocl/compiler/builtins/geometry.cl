/* The geometric functions that upstream declares and lacks: those of half, and those of more than four elements. */

#define IN_FLOAT(wide, narrow, to_wide, to_narrow)                            \
  half _CL_OVERLOADABLE dot (narrow a, narrow b) { return (half)dot (to_wide (a), to_wide (b)); } \
  half _CL_OVERLOADABLE length (narrow a) { return (half)length (to_wide (a)); } \
  narrow _CL_OVERLOADABLE normalize (narrow a) { return to_narrow (normalize (to_wide (a))); }

#define LONG_VECTOR(type, n)                                                  \
  type _CL_OVERLOADABLE length (type##n a) { return length ((type##2) (length (a.lo), length (a.hi))); } \
  type##n _CL_OVERLOADABLE normalize (type##n a)                              \
  {                                                                           \
    type largest = 0;                                                         \
    for (int at = 0; at < n; at++)                                            \
      largest = fmax (largest, fabs (a[at]));                                 \
    if (isinf (largest))                                                      \
      a = isinf (a) ? copysign ((type##n)1, a) : a * 0;                       \
    else if (largest > 0)                                                     \
      a = ldexp (a, -ilogb (largest));                                        \
    const type squares = dot (a, a);                                          \
    return squares == 0 ? a : a / sqrt (squares);                             \
  }

#define FAST_LENGTH(type, n) type _CL_OVERLOADABLE fast_length (type##n a) { return length (a); }
#define FAST(type, n) FAST_LENGTH (type, n) type##n _CL_OVERLOADABLE fast_normalize (type##n a) { return normalize (a); }

/* Upstream's scalar normalize returns 0 for a NaN. */
#define SCALAR(type) type _CL_OVERLOADABLE normalize (type a) { return a > 0 ? 1 : a < 0 ? -1 : a; }

SCALAR (float)
LONG_VECTOR (float, 8)
LONG_VECTOR (float, 16)

#ifdef cl_khr_fp64
SCALAR (double)
LONG_VECTOR (double, 8)
LONG_VECTOR (double, 16)
FAST_LENGTH (double, ) FAST_LENGTH (double, 2) FAST_LENGTH (double, 3) FAST_LENGTH (double, 4)
FAST (double, 8) FAST (double, 16)
#endif

#ifdef cl_khr_fp16
IN_FLOAT (float, half, (float), (half))
IN_FLOAT (float2, half2, convert_float2, convert_half2)
IN_FLOAT (float3, half3, convert_float3, convert_half3)
IN_FLOAT (float4, half4, convert_float4, convert_half4)
IN_FLOAT (float8, half8, convert_float8, convert_half8)
IN_FLOAT (float16, half16, convert_float16, convert_half16)
FAST (half, 8) FAST (half, 16)

half3 _CL_OVERLOADABLE cross (half3 a, half3 b) { return convert_half3 (cross (convert_float3 (a), convert_float3 (b))); }
half4 _CL_OVERLOADABLE cross (half4 a, half4 b) { return convert_half4 (cross (convert_float4 (a), convert_float4 (b))); }
#endif
