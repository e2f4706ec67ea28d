/* Sub-groups: runs of work-items in the order of their linear local IDs, of which the last may be short. Their size
   is a power of two, and at most 64. */

#include "collectives.h"

#define LANES _launch_sub_group_size

static uint
at_most_lanes (uint count)
{
  return count < LANES ? count : LANES;
}

static uint
enqueued_items (void)
{
  return get_enqueued_local_size (0) * get_enqueued_local_size (1) * get_enqueued_local_size (2);
}

uint _CL_OVERLOADABLE get_sub_group_size (void) { return at_most_lanes (ITEMS_IN_GROUP - FIRST_OF_SUB_GROUP); }
uint _CL_OVERLOADABLE get_num_sub_groups (void) { return (ITEMS_IN_GROUP + LANES - 1) / LANES; }
uint _CL_OVERLOADABLE get_enqueued_num_sub_groups (void) { return (enqueued_items () + LANES - 1) / LANES; }
uint _CL_OVERLOADABLE get_sub_group_id (void) { return get_local_linear_id () / LANES; }
uint _CL_OVERLOADABLE get_sub_group_local_id (void) { return get_local_linear_id () & (LANES - 1); }

uint _CL_OVERLOADABLE
get_max_sub_group_size (void)
{
  return _launch_required_sub_group_size != 0 ? LANES : at_most_lanes (enqueued_items ());
}

void _CL_OVERLOADABLE sub_group_barrier (cl_mem_fence_flags flags) { wait_for_sub_group (); }

void _CL_OVERLOADABLE
sub_group_barrier (cl_mem_fence_flags flags, memory_scope scope)
{
  FENCE_FOR_OTHER_GROUPS (flags, scope);
  wait_for_sub_group ();
  FENCE_FOR_OTHER_GROUPS (flags, scope);
}

/* Shuffles */

#define SHUFFLES(type)                                                        \
  type _CL_OVERLOADABLE _CL_NOINLINE intel_sub_group_shuffle (type x, uint from) \
  {                                                                           \
    type *values = collective_scratch (sizeof (type), false);                 \
    values[get_local_linear_id ()] = x;                                       \
    wait_for_sub_group ();                                                    \
    type result = values[FIRST_OF_SUB_GROUP + (from & (LANES - 1))];          \
    wait_for_sub_group ();                                                    \
    return result;                                                            \
  }                                                                           \
  /* Takes from two sub-groups' values that lie side by side. */              \
  static type _CL_OVERLOADABLE _CL_NOINLINE shuffle_pair (type low, type high, uint from) \
  {                                                                           \
    type *lows = collective_scratch (sizeof (type), false), *highs = collective_scratch (sizeof (type), false); \
    lows[get_local_linear_id ()] = low;                                       \
    highs[get_local_linear_id ()] = high;                                     \
    wait_for_sub_group ();                                                    \
    const uint size = get_max_sub_group_size ();                              \
    const size_t at = FIRST_OF_SUB_GROUP + ((from < size ? from : from - size) & (LANES - 1)); \
    const type from_lows = lows[at], from_highs = highs[at];                  \
    const type result = from < size ? from_lows : from_highs;                 \
    wait_for_sub_group ();                                                    \
    return result;                                                            \
  }                                                                           \
  type _CL_OVERLOADABLE intel_sub_group_shuffle_xor (type x, uint mask)       \
  {                                                                           \
    return intel_sub_group_shuffle (x, get_sub_group_local_id () ^ mask);     \
  }                                                                           \
  type _CL_OVERLOADABLE intel_sub_group_shuffle_down (type current, type next, uint delta) \
  {                                                                           \
    return shuffle_pair (current, next, get_sub_group_local_id () + delta);   \
  }                                                                           \
  type _CL_OVERLOADABLE intel_sub_group_shuffle_up (type previous, type current, uint delta) \
  {                                                                           \
    return shuffle_pair (previous, current, get_max_sub_group_size () + get_sub_group_local_id () - delta); \
  }                                                                           \
  SAME_AS_SHUFFLE (type, sub_group_non_uniform_broadcast)

#define SAME_AS_SHUFFLE(type, name) type _CL_OVERLOADABLE name (type x, uint from) { return intel_sub_group_shuffle (x, from); }
#define EACH_WIDTH(define, type) define (type) define (type##2) define (type##3) define (type##4) define (type##8) define (type##16)
#define SMALL_BROADCAST(type) SAME_AS_SHUFFLE (type, intel_sub_group_broadcast) SAME_AS_SHUFFLE (type, sub_group_broadcast)

static ulong _CL_NOINLINE
votes_of_sub_group (bool vote)
{
  /* Work-items that do not take part leave their zeros. */
  uchar *votes = collective_scratch (1, true);
  votes[get_local_linear_id ()] = vote;
  wait_for_sub_group ();
  ulong bits = 0;
  for (uint lane = 0; lane < LANES; lane++)
    bits |= (ulong)votes[FIRST_OF_SUB_GROUP + lane] << lane;
  wait_for_sub_group ();
  votes[get_local_linear_id ()] = 0;
  return bits;
}

#define ALL_SHUFFLES(type)                                                    \
  EACH_WIDTH (SHUFFLES, type)                                                 \
  SAME_AS_SHUFFLE (type, sub_group_shuffle)                                   \
  type _CL_OVERLOADABLE sub_group_shuffle_xor (type x, uint mask) { return intel_sub_group_shuffle_xor (x, mask); } \
  type _CL_OVERLOADABLE sub_group_broadcast_first (type x)                    \
  {                                                                           \
    return intel_sub_group_shuffle (x, (uint)__builtin_ctzl (votes_of_sub_group (true))); \
  }
#define LARGE_TYPE(type) ALL_SHUFFLES (type) SAME_AS_SHUFFLE (type, sub_group_broadcast)
#define SMALL_TYPE(type) ALL_SHUFFLES (type) EACH_WIDTH (SMALL_BROADCAST, type)
EACH_TYPE (LARGE_TYPE)
SMALL_TYPE (char) SMALL_TYPE (uchar) SMALL_TYPE (short) SMALL_TYPE (ushort)

/* Reductions and scans. Each work-item combines the first `count` values. */

#define SCANS(prefix, type, operation, identity)                              \
  static type _CL_OVERLOADABLE _CL_NOINLINE fold_##operation (type x, uint count) \
  {                                                                           \
    type *values = collective_scratch (sizeof (type), false);                 \
    values[get_local_linear_id ()] = x;                                       \
    wait_for_sub_group ();                                                    \
    type result = values[FIRST_OF_SUB_GROUP];                                 \
    for (uint lane = 1; lane < count; lane++)                                 \
      result = COMBINE_##operation (result, values[FIRST_OF_SUB_GROUP + lane]); \
    wait_for_sub_group ();                                                    \
    return count > 0 ? result : (type)identity;                               \
  }                                                                           \
  type _CL_OVERLOADABLE prefix##_reduce_##operation (type x) { return fold_##operation (x, get_sub_group_size ()); } \
  type _CL_OVERLOADABLE prefix##_scan_exclusive_##operation (type x)          \
  {                                                                           \
    return fold_##operation (x, get_sub_group_local_id ());                   \
  }                                                                           \
  type _CL_OVERLOADABLE prefix##_scan_inclusive_##operation (type x)          \
  {                                                                           \
    return fold_##operation (x, get_sub_group_local_id () + 1);               \
  }
#undef min
#undef max
#define KHRONOS_SCANS(type, operation, identity) SCANS (sub_group, type, operation, identity)
/* SPIR-V has one name for both. */
#define INTEL_SCANS(type, operation, identity)                                \
  KHRONOS_SCANS (type, operation, identity)                                   \
  INTEL_NAME (type, reduce_##operation) INTEL_NAME (type, scan_exclusive_##operation) INTEL_NAME (type, scan_inclusive_##operation)
#define INTEL_NAME(type, name) type _CL_OVERLOADABLE intel_sub_group_##name (type x) { return sub_group_##name (x); }
EACH_TYPE_AND_OPERATION (KHRONOS_SCANS)
EACH_OPERATION (INTEL_SCANS, char, CHAR_MIN, CHAR_MAX)
EACH_OPERATION (INTEL_SCANS, uchar, 0, UCHAR_MAX)
EACH_OPERATION (INTEL_SCANS, short, SHRT_MIN, SHRT_MAX)
EACH_OPERATION (INTEL_SCANS, ushort, 0, USHRT_MAX)

int _CL_OVERLOADABLE sub_group_any (int predicate) { return votes_of_sub_group (predicate != 0) != 0; }
int _CL_OVERLOADABLE sub_group_all (int predicate) { return votes_of_sub_group (predicate == 0) == 0; }

/* cl_khr_subgroup_ballot */

static ulong lanes_below (uint lane) { return lane >= 64 ? ~0UL : (1UL << lane) - 1; }
static uint4 as_ballot (ulong bits) { return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0); }
static ulong bits_below (uint4 ballot, uint lane) { return (ballot.x | (ulong)ballot.y << 32) & lanes_below (lane); }
static uint4 lanes_between (uint first, uint end) { return as_ballot (lanes_below (end) & ~lanes_below (first)); }

#define LANE get_sub_group_local_id ()
uint4 _CL_OVERLOADABLE sub_group_ballot (int predicate) { return as_ballot (votes_of_sub_group (predicate != 0)); }
int _CL_OVERLOADABLE sub_group_ballot_bit_extract (uint4 ballot, uint lane) { return ballot[lane / 32 % 4] >> lane & 1; }
int _CL_OVERLOADABLE sub_group_inverse_ballot (uint4 ballot) { return sub_group_ballot_bit_extract (ballot, LANE); }
uint _CL_OVERLOADABLE sub_group_ballot_bit_count (uint4 ballot) { return popcount (bits_below (ballot, get_max_sub_group_size ())); }
uint _CL_OVERLOADABLE sub_group_ballot_inclusive_scan (uint4 ballot) { return popcount (bits_below (ballot, LANE + 1)); }
uint _CL_OVERLOADABLE sub_group_ballot_exclusive_scan (uint4 ballot) { return popcount (bits_below (ballot, LANE)); }
uint _CL_OVERLOADABLE sub_group_ballot_find_lsb (uint4 ballot) { return ctz (bits_below (ballot, get_max_sub_group_size ())); }
uint _CL_OVERLOADABLE sub_group_ballot_find_msb (uint4 ballot) { return 63 - clz (bits_below (ballot, get_max_sub_group_size ())); }
uint4 _CL_OVERLOADABLE get_sub_group_eq_mask (void) { return lanes_between (LANE, LANE + 1); }
uint4 _CL_OVERLOADABLE get_sub_group_ge_mask (void) { return lanes_between (LANE, get_sub_group_size ()); }
uint4 _CL_OVERLOADABLE get_sub_group_gt_mask (void) { return lanes_between (LANE + 1, get_sub_group_size ()); }
uint4 _CL_OVERLOADABLE get_sub_group_le_mask (void) { return lanes_between (0, LANE + 1); }
uint4 _CL_OVERLOADABLE get_sub_group_lt_mask (void) { return lanes_between (0, LANE); }
