// These checks hold for any sub-group size, so each work-item reports whether it saw the right values.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

KNOWN_ANSWER(every_work_item_counted) {
  local int total;
  if (get_local_id(0) == 0) total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_local_id() == 0) atomic_add(&total, get_sub_group_size());
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = total;
}

KNOWN_ANSWER(scans_and_broadcasts) {
  uint lane = get_sub_group_local_id(), last = get_sub_group_size() - 1;
  out[get_global_id(0)] = sub_group_scan_exclusive_add(n) - n * lane + sub_group_broadcast(lane, last) - last + n;
}

KNOWN_ANSWER(rounds_of_their_own) {
  int sum = 0;
  for (uint round = 0; round <= get_sub_group_id() % 3; ++round) sum += sub_group_reduce_add(n);
  out[get_global_id(0)] = sum / (get_sub_group_id() % 3 + 1) / get_sub_group_size();
}
