// The local size does not divide the global one.

KNOWN_ANSWER(sizes_of_the_last_group) {
  out[get_global_id(0)] = 1000 * get_enqueued_local_size(0) + get_local_size(0);
}

KNOWN_ANSWER(last_group_at_a_barrier) {
  local int cells[GROUP];
  cells[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = cells[get_local_size(0) - 1];
}
