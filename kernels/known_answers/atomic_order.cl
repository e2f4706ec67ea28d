// Atomic and volatile accesses happen once for each work-item.

KNOWN_ANSWER(histogram) {
  atomic_add(&out[in[get_global_id(0)] & 7], n);
}

KNOWN_ANSWER(tickets_of_a_group) {
  local int next;
  if (get_local_id(0) == 0) next = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[GROUP * get_group_id(0) + atomic_inc(&next)] = n;
}

KNOWN_ANSWER(volatile_in_order) {
  size_t i = get_global_id(0);
  volatile global int* place = out + 2 * i;
  place[0] = in[i];
  place[1] = same[2 * i] + n;
}
