// As much of OpenCL C as the generator uses, in GNU C. The integer functions are for uint alone.
#pragma once

#include "work_items.h"

#define kernel static
#define global
#define constant const
#define LOCAL_VARIABLE static __attribute__((section("local_variables")))
#define local

typedef _Bool bool;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef _Float16 half;

#define barrier(fences) wait_at_barrier(__LINE__, fences)

#define get_work_dim() (launch.dimensions)
#define get_global_size(axis) (launch.global_size[axis])
#define get_local_size(axis) (position.local_size[axis])
#define get_enqueued_local_size(axis) (launch.local_size[axis])
#define get_local_linear_id() (position.linear_id)
#define get_global_offset(axis) (launch.offset[axis])
#define get_group_id(axis) (position.group_id[axis])
#define get_local_id(axis) (position.local_id[axis])
#define get_num_groups(axis) ((get_global_size(axis) - 1) / get_enqueued_local_size(axis) + 1)

#define HELPER static inline __attribute__((no_sanitize("thread")))

HELPER size_t get_global_id(uint axis) {
  return get_global_offset(axis) + get_group_id(axis) * get_enqueued_local_size(axis) + get_local_id(axis);
}

// clang-format off
HELPER uint min(uint a, uint b) { return a < b ? a : b; }
HELPER uint max(uint a, uint b) { return a > b ? a : b; }
HELPER uint rotate(uint a, uint by) { return a << by % 32 | a >> -by % 32; }
HELPER uint mul_hi(uint a, uint b) { return (ulong)a * b >> 32; }
HELPER uint popcount(uint a) { return a == 0 ? 0 : a % 2 + popcount(a / 2); }
HELPER uint clz(uint a) { return a == 0 ? 32 : __builtin_clz(a); }
HELPER uint abs_diff(uint a, uint b) { return max(a, b) - min(a, b); }
HELPER uint add_sat(uint a, uint b) { return a + min(b, ~a); }
HELPER uint hadd(uint a, uint b) { return ((ulong)a + b) / 2; }
HELPER uint bitselect(uint a, uint b, uint mask) { return (a & ~mask) | (b & mask); }
HELPER uint ctz(uint a) { return a == 0 ? 32 : __builtin_ctz(a); }
HELPER uint sub_sat(uint a, uint b) { return a - min(a, b); }
HELPER uint rhadd(uint a, uint b) { return ((ulong)a + b + 1) / 2; }
HELPER uint mad24(uint a, uint b, uint c) { return a * b + c; }
HELPER uint mad_hi(uint a, uint b, uint c) { return mul_hi(a, b) + c; }
HELPER uint mad_sat(uint a, uint b, uint c) { return mul_hi(a, b) ? ~0U : add_sat(a * b, c); }
HELPER uint upsample(ushort high, ushort low) { return (uint)high << 16 | low; }
HELPER uint select(uint a, uint b, uint choice) { return choice ? b : a; }
HELPER uchar convert_uchar_sat(int a) { return a < 0 ? 0 : min(a, 255); }

HELPER float fabs(float a) { return __builtin_fabsf(a); }
HELPER float fmin(float a, float b) { return a < b ? a : b; }
HELPER float fmax(float a, float b) { return a > b ? a : b; }
HELPER float clamp(float a, float least, float most) { return fmin(fmax(a, least), most); }
HELPER float trunc(float a) { return (float)(int)a; }
HELPER float floor(float a) { return trunc(a) - (trunc(a) > a); }
HELPER float round(float a) { return trunc(a + (a < 0 ? -0.5F : 0.5F)); }
HELPER float rint(float a) { return a + 0x1.8p23F - 0x1.8p23F; }
HELPER float fmod(float a, float b) { return (float)((int)a % (int)b); }
HELPER float ldexp(float a, int power) { return a * (float)(1 << power); }
HELPER int convert_int_rtp(float a) { return (int)-floor(-a); }
HELPER int ilogb(float a) { return 31 - __builtin_clz((int)a); }
// clang-format on

typedef int event_t;
#define wait_group_events(count, events) barrier(CLK_LOCAL_MEM_FENCE)

static inline event_t async_work_group_copy(uint* to, const uint* from, size_t count, event_t event) {
  if (get_local_id(0) + get_local_id(1) + get_local_id(2) > 0) return event;
  for (size_t at = 0; at < count; ++at) to[at] = from[at];
  return event;
}

#define ATOMIC(name, result)                                   \
  HELPER uint atomic_##name(volatile uint* cell, uint value) { \
    note_atomic(cell);                                         \
    const uint old = *cell;                                    \
    *cell = (result);                                          \
    return old;                                                \
  }
ATOMIC(add, old + value)
ATOMIC(sub, old - value)
ATOMIC(xor, old ^ value)
ATOMIC(or, old | value)
ATOMIC(and, (old & value))
ATOMIC(min, min(old, value))
ATOMIC(max, max(old, value))
ATOMIC(xchg, value)
#define atomic_inc(cell) atomic_add(cell, 1)

HELPER uint atomic_cmpxchg(volatile uint* cell, uint expected, uint value) {
  return atomic_xchg(cell, *cell == expected ? value : *cell);
}

#define VECTOR_TYPE(element, lanes, room) \
  typedef element element##lanes __attribute__((vector_size(room * sizeof(element))))
VECTOR_TYPE(uint, 2, 2);
VECTOR_TYPE(uint, 3, 4);
VECTOR_TYPE(uint, 4, 4);
VECTOR_TYPE(uint, 8, 8);
VECTOR_TYPE(int, 4, 4);
VECTOR_TYPE(uchar, 4, 4);
VECTOR_TYPE(ushort, 8, 8);
VECTOR_TYPE(ulong, 2, 2);
VECTOR_TYPE(float, 4, 4);

// oracle.py spells literals, convert_ and as_ with these. A single value fills all lanes.
#define VECTOR(type, first, ...) VECTOR_OF_##__VA_OPT__(MANY)(type, first, __VA_ARGS__)
#define VECTOR_OF_(type, first, ...) ((type){0} + (first))
#define VECTOR_OF_MANY(type, ...) ((type){__VA_ARGS__})
#define CONVERT(type, value) __builtin_convertvector(value, type)
#define AS(type, value) ((type)(value))

#define LOAD_AND_STORE(lanes)                                                        \
  static inline uint##lanes vload##lanes(size_t at, const uint* cells) {             \
    uint##lanes value = {0};                                                         \
    for (int lane = 0; lane < lanes; ++lane) value[lane] = cells[at * lanes + lane]; \
    return value;                                                                    \
  }                                                                                  \
  static inline void vstore##lanes(uint##lanes value, size_t at, uint* cells) {      \
    for (int lane = 0; lane < lanes; ++lane) cells[at * lanes + lane] = value[lane]; \
  }
LOAD_AND_STORE(2)
LOAD_AND_STORE(3)
LOAD_AND_STORE(4)
LOAD_AND_STORE(8)
