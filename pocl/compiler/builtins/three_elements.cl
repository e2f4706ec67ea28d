/* vload3 and vstore3, an element at a time. From upstream's, LLVM 19 makes an access to two elements and one to the
   third, which our vectoriser cannot merge. Upstream's vstorea_half3 writes a fourth element. */

#define LOAD(type, space)                                                     \
  type##3 _CL_OVERLOADABLE vload3 (size_t offset, const space type *p)        \
  {                                                                           \
    p += 3 * offset;                                                          \
    return (type##3) (p[0], p[1], p[2]);                                      \
  }

#define LOAD_AND_STORE(type, space)                                           \
  LOAD (type, space)                                                          \
  void _CL_OVERLOADABLE vstore3 (type##3 data, size_t offset, space type *p)  \
  {                                                                           \
    p += 3 * offset;                                                          \
    p[0] = data.x;                                                            \
    p[1] = data.y;                                                            \
    p[2] = data.z;                                                            \
  }

#define EACH_SPACE(type)                                                      \
  LOAD (type, __constant)                                                     \
  LOAD_AND_STORE (type, __global)                                             \
  LOAD_AND_STORE (type, __local)                                              \
  LOAD_AND_STORE (type, __private)                                            \
  LOAD_AND_STORE (type, __generic)

EACH_SPACE (char)
EACH_SPACE (uchar)
EACH_SPACE (short)
EACH_SPACE (ushort)
EACH_SPACE (int)
EACH_SPACE (uint)
EACH_SPACE (long)
EACH_SPACE (ulong)
EACH_SPACE (float)
EACH_SPACE (double)

#define STORE_HALVES(rounding, space)                                         \
  void _CL_OVERLOADABLE vstorea_half3##rounding (float3 data, size_t offset, space half *p) \
  {                                                                           \
    vstore_half3##rounding (data, 0, p + 4 * offset);                         \
  }                                                                           \
  void _CL_OVERLOADABLE vstorea_half3##rounding (double3 data, size_t offset, space half *p) \
  {                                                                           \
    vstore_half3##rounding (data, 0, p + 4 * offset);                         \
  }
#define EACH_ROUNDING(space)                                                  \
  STORE_HALVES (, space) STORE_HALVES (_rte, space) STORE_HALVES (_rtz, space) STORE_HALVES (_rtp, space) STORE_HALVES (_rtn, space)
EACH_ROUNDING (__global)
EACH_ROUNDING (__local)
EACH_ROUNDING (__private)
EACH_ROUNDING (__generic)
