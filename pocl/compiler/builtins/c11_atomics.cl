/* The atomic functions of OpenCL C 2.0, and those of cl_ext_float_atomics. All scopes are one on a CPU. */

/* Each function has three forms: with an order and a scope, with only an order, and with neither. */
#define THREE_FORMS(result, name, parameters, body)                           \
  result _CL_OVERLOADABLE _cl_##name##_explicit (LIST parameters, memory_order order, memory_scope scope) { body; } \
  result _CL_OVERLOADABLE _cl_##name##_explicit (LIST parameters, memory_order order) { body; } \
  result _CL_OVERLOADABLE _cl_##name (LIST parameters)                        \
  {                                                                           \
    const memory_order order = memory_order_seq_cst;                          \
    body;                                                                     \
  }
#define LIST(...) __VA_ARGS__
#define ORDER order, memory_scope_all_svm_devices

#define UPDATE(space, type, operation, operand)                               \
  THREE_FORMS (type, atomic_##operation, (volatile space atomic_##type * object, operand value), \
               return __opencl_atomic_##operation (object, (type)value, ORDER))

/* Compare-and-exchange is always sequentially consistent, which costs no more on x86, and little more on AArch64. */
#define EXCHANGE(space, type, strength, other)                                \
  bool _CL_OVERLOADABLE _CL_NOINLINE _cl_atomic_compare_exchange_##strength (volatile space atomic_##type *object, \
                                                                other type *expected, type desired) \
  {                                                                           \
    return __opencl_atomic_compare_exchange_strong ((volatile generic atomic_##type *)object, (generic type *)expected, \
                                                    desired, memory_order_seq_cst, memory_order_seq_cst, \
                                                    memory_scope_all_svm_devices); \
  }                                                                           \
  bool _CL_OVERLOADABLE _cl_atomic_compare_exchange_##strength##_explicit (   \
      volatile space atomic_##type *object, other type *expected, type desired, memory_order success, memory_order failure) \
  {                                                                           \
    return _cl_atomic_compare_exchange_##strength (object, expected, desired); \
  }                                                                           \
  bool _CL_OVERLOADABLE _cl_atomic_compare_exchange_##strength##_explicit (   \
      volatile space atomic_##type *object, other type *expected, type desired, memory_order success, \
      memory_order failure, memory_scope scope)                               \
  {                                                                           \
    return _cl_atomic_compare_exchange_##strength (object, expected, desired); \
  }
#define EXCHANGES(space, type, other) EXCHANGE (space, type, strong, other) EXCHANGE (space, type, weak, other)
#define EXCHANGES_IN_generic(type) EXCHANGES (generic, type, generic)
#define EXCHANGES_IN_global(type) EXCHANGES (global, type, global) EXCHANGES (global, type, local) EXCHANGES (global, type, private)
#define EXCHANGES_IN_local(type) EXCHANGES (local, type, global) EXCHANGES (local, type, local) EXCHANGES (local, type, private)

#define NUMBER(space, type)                                                   \
  void _CL_OVERLOADABLE atomic_init (volatile space atomic_##type *object, type value) { __opencl_atomic_init (object, value); } \
  THREE_FORMS (type, atomic_load, (volatile space atomic_##type * object), return __opencl_atomic_load (object, ORDER)) \
  THREE_FORMS (void, atomic_store, (volatile space atomic_##type * object, type value), \
               __opencl_atomic_store (object, value, ORDER))                  \
  UPDATE (space, type, exchange, type) EXCHANGES_IN_##space (type)            \
  UPDATE (space, type, fetch_add, type) UPDATE (space, type, fetch_sub, type) \
  UPDATE (space, type, fetch_min, type) UPDATE (space, type, fetch_max, type)
#define BITS(space, type, operand)                                            \
  UPDATE (space, type, fetch_and, operand) UPDATE (space, type, fetch_or, operand) UPDATE (space, type, fetch_xor, operand)
#define INTEGER(space, type) NUMBER (space, type) BITS (space, type, type)
/* For atomic_uintptr_t and atomic_intptr_t. */
#define OTHER_SIGN(space, type, operand)                                      \
  BITS (space, type, operand) UPDATE (space, type, fetch_add, operand) UPDATE (space, type, fetch_sub, operand) \
  UPDATE (space, type, fetch_min, operand) UPDATE (space, type, fetch_max, operand)

#define ATOMICS(space)                                                        \
  INTEGER (space, int) INTEGER (space, uint) INTEGER (space, long) INTEGER (space, ulong) \
  OTHER_SIGN (space, ulong, long) OTHER_SIGN (space, long, ulong)             \
  NUMBER (space, float) __IF_FP64 (NUMBER (space, double))                    \
  THREE_FORMS (bool, atomic_flag_test_and_set, (volatile space atomic_flag * object), \
               return __opencl_atomic_exchange (object, 1, ORDER))            \
  THREE_FORMS (void, atomic_flag_clear, (volatile space atomic_flag * object), __opencl_atomic_store (object, 0, ORDER))

ATOMICS (global)
ATOMICS (local)
ATOMICS (generic)
