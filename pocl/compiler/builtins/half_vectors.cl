/* vloadn and vstoren of half, of which upstream stores only through generic pointers. Programs often keep halves
   in arrays of short, so the accesses may alias any type. */

#ifdef cl_khr_fp16

typedef half __attribute__ ((may_alias)) any_half;

#define LOAD(n, space)                                                        \
  half##n _CL_OVERLOADABLE vload##n (size_t offset, const space half *p)      \
  {                                                                           \
    half##n data = 0;                                                         \
    for (int at = 0; at < n; at++)                                            \
      data[at] = ((const space any_half *)p)[offset * n + at];                \
    return data;                                                              \
  }

#define LOAD_AND_STORE(n, space)                                              \
  LOAD (n, space)                                                             \
  void _CL_OVERLOADABLE vstore##n (half##n data, size_t offset, space half *p) \
  {                                                                           \
    for (int at = 0; at < n; at++)                                            \
      ((space any_half *)p)[offset * n + at] = data[at];                      \
  }

#define EACH_SPACE(n)                                                         \
  LOAD (n, __constant)                                                        \
  LOAD_AND_STORE (n, __global)                                                \
  LOAD_AND_STORE (n, __local)                                                 \
  LOAD_AND_STORE (n, __private)                                               \
  LOAD_AND_STORE (n, __generic)

EACH_SPACE (2)
EACH_SPACE (3)
EACH_SPACE (4)
EACH_SPACE (8)
EACH_SPACE (16)

#endif
