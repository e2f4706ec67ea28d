// The functions of sub-groups and work-groups, for uint. Each is computed from what all work-items brought.
#pragma once

#include "opencl.h"

#define get_sub_group_id() ((uint)(position.linear_id / launch.sub_group_size))
#define get_sub_group_local_id() ((uint)(position.linear_id % launch.sub_group_size))
#define get_sub_group_size() ((uint)position.sub_group_size)
#define sub_group_barrier(fences) (void)meet(__LINE__, kWholeSubGroup, 0)

// clang-format off
HELPER uint add(uint a, uint b) { return a + b; }

HELPER uint fold(struct Meeting meeting, size_t count, uint (*combine)(uint, uint)) {
  uint result = combine == min ? ~0U : 0;
  for (size_t at = 0; at < count; ++at) result = combine(result, meeting.values[at]);
  return result;
}

HELPER uint reduce(struct Meeting meeting, uint (*combine)(uint, uint)) { return fold(meeting, meeting.count, combine); }
HELPER uint inclusive(struct Meeting meeting, uint (*combine)(uint, uint)) { return fold(meeting, meeting.own + 1, combine); }
HELPER uint exclusive(struct Meeting meeting, uint (*combine)(uint, uint)) { return fold(meeting, meeting.own, combine); }

HELPER uint value_at(struct Meeting meeting, size_t at) {
  if (at >= meeting.count) __builtin_trap();
  return meeting.values[at];
}

HELPER uint first_value(struct Meeting meeting) { return meeting.values[__builtin_ctzl(meeting.present)]; }

HELPER uint4 votes_of(struct Meeting meeting) {
  uint bits = 0;
  for (size_t at = 0; at < meeting.count; ++at) bits |= (meeting.present >> at & meeting.values[at] & 1) << at;
  return (uint4){bits};
}

#define SUB_GROUP(value) meet(__LINE__, kWholeSubGroup, value)
#define WORK_GROUP(value) meet(__LINE__, kWorkGroup, value)
#define sub_group_broadcast(value, at) value_at(SUB_GROUP(value), at)
#define sub_group_shuffle sub_group_broadcast
#define sub_group_any(vote) reduce(SUB_GROUP(!!(vote)), max)
#define sub_group_all(vote) reduce(SUB_GROUP(!!(vote)), min)
#define work_group_broadcast(value, at) value_at(WORK_GROUP(value), at)
#define work_group_any(vote) reduce(WORK_GROUP(!!(vote)), max)
#define work_group_all(vote) reduce(WORK_GROUP(!!(vote)), min)
// oracle.py spells the reductions and scans with this.
#define FOLD(form, scope, operation, value) form(scope(value), operation)
#define sub_group_ballot(vote) votes_of(meet(__LINE__, kPartOfSubGroup, !!(vote)))
#define sub_group_broadcast_first(value) first_value(meet(__LINE__, kPartOfSubGroup, value))
// clang-format on
