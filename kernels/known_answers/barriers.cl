// Barriers under conditions and in loops. Every work-item of a group reaches the same ones.

// Returns the value that the work-item `away` places further on passed to this function.
int pass_on(local int* shared, int value, int away) {
  int me = get_local_id(0) + get_local_size(0) * get_local_id(1);
  shared[me] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = shared[(me + away) % (get_local_size(0) * get_local_size(1))];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

KNOWN_ANSWER(on_the_first_trips) {
  local int shared[GROUP];
  int i = get_global_id(0), me = get_local_id(0), total = 0;
  for (int trip = 0; trip < n + me % 4; trip++) {
    if (trip == 0) shared[me] = in[i];
    if (trip < n) barrier(CLK_LOCAL_MEM_FENCE);
    if (trip > 0) total += shared[(me + trip) % GROUP];
  }
  out[i] = total;
}

KNOWN_ANSWER(in_one_branch) {
  local int shared[GROUP];
  int i = get_global_id(0), value = in[i];
  out[ITEMS + i] = n;
  if (get_group_id(0) * n > 4) {
    out[ITEMS + i] = value;
  } else {
    value += pass_on(shared, value, 1);
  }
  out[i] = value;
}

KNOWN_ANSWER(in_a_branch_of_a_loop) {
  local int shared[GROUP];
  int i = get_global_id(0), value = in[i];
  if (get_group_id(0) > 0) {
    for (int trip = 0; trip < 2 * n; trip++) {
      if (trip % n == 0) {
        value = pass_on(shared, value, 1);
      } else {
        value += trip;
      }
    }
  }
  out[i] = value;
}

KNOWN_ANSWER(in_a_switch) {
  local int shared[GROUP];
  int i = get_global_id(0), value = in[i];
  switch (get_group_id(0) % n) {
    case 0:
      value = pass_on(shared, value, 1);
      break;
    case 1:
      value = pass_on(shared, value, 2);
    default:
      value = -value;
  }
  out[i] = value;
}

KNOWN_ANSWER(after_an_early_return) {
  local int shared[GROUP];
  int i = get_global_id(0);
  if (get_group_id(0) == n - 2) return;
  out[i] = pass_on(shared, in[i], 5);
}

// In groups of 4 by 3.
KNOWN_ANSWER(tree_sum) {
  local int shared[12];
  int me = get_local_id(0) + 4 * get_local_id(1), size = get_local_size(0) * get_local_size(1);
  shared[me] = in[12 * get_group_id(0) + me];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < size; step *= 2) {
    if (me % (2 * step) == 0 && me + step < size) shared[me] += shared[me + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[12 * get_group_id(0) + me] = shared[0];
}
