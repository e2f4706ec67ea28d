// A work-item's own arrays may be large, in work-groups of a size that the runtime chose.

#define LENGTH 16384

KNOWN_ANSWER(filled_and_read) {
  int table[LENGTH], i = get_global_id(0);
  for (int k = 0; k < LENGTH; k++) table[k] = i + n * k;
  out[i] = table[in[i]];
}

KNOWN_ANSWER(kept_across_a_barrier) {
  int table[LENGTH], i = get_global_id(0);
  for (int k = 0; k < LENGTH; k++) table[k] = i + n * k;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = table[in[i]];
}
