// The functions of sub-groups and work-groups, for uint. Each is computed from the values of all work-items.
#pragma once

#include "opencl.h"

#define get_sub_group_id() ((uint)(position.linear_id / launch.sub_group_size))
#define get_sub_group_local_id() ((uint)(position.linear_id % launch.sub_group_size))
#define get_sub_group_size() ((uint)position.sub_group_size)
#define sub_group_barrier(fences) (void)join_collective(__LINE__, kWholeSubGroup, 0)

// clang-format off
HELPER uint add(uint a, uint b) { return a + b; }

HELPER uint fold(struct Collective call, size_t count, uint (*combine)(uint, uint)) {
  uint result = combine == min ? ~0U : 0;
  for (size_t at = 0; at < count; ++at) result = combine(result, call.values[at]);
  return result;
}

HELPER uint reduce(struct Collective call, uint (*combine)(uint, uint)) { return fold(call, call.count, combine); }
HELPER uint inclusive(struct Collective call, uint (*combine)(uint, uint)) { return fold(call, call.own + 1, combine); }
HELPER uint exclusive(struct Collective call, uint (*combine)(uint, uint)) { return fold(call, call.own, combine); }

HELPER uint value_at(struct Collective call, size_t at) {
  if (at >= call.count) __builtin_trap();
  return call.values[at];
}

HELPER uint first_value(struct Collective call) { return call.values[__builtin_ctzl(call.present)]; }

HELPER uint4 votes_of(struct Collective call) {
  uint bits = 0;
  for (size_t at = 0; at < call.count; ++at) bits |= (call.present >> at & call.values[at] & 1) << at;
  return (uint4){bits};
}

#define SUB_GROUP(value) join_collective(__LINE__, kWholeSubGroup, value)
#define WORK_GROUP(value) join_collective(__LINE__, kWorkGroup, value)
#define sub_group_broadcast(value, at) value_at(SUB_GROUP(value), at)
#define sub_group_shuffle sub_group_broadcast
#define sub_group_any(vote) reduce(SUB_GROUP(!!(vote)), max)
#define sub_group_all(vote) reduce(SUB_GROUP(!!(vote)), min)
#define work_group_broadcast(value, at) value_at(WORK_GROUP(value), at)
#define work_group_any(vote) reduce(WORK_GROUP(!!(vote)), max)
#define work_group_all(vote) reduce(WORK_GROUP(!!(vote)), min)
// oracle.py spells the reductions and scans with this.
#define FOLD(form, scope, operation, value) form(scope(value), operation)
#define sub_group_ballot(vote) votes_of(join_collective(__LINE__, kPartOfSubGroup, !!(vote)))
#define sub_group_broadcast_first(value) first_value(join_collective(__LINE__, kPartOfSubGroup, value))
// clang-format on
