// A work-item must see its own accesses in order, whichever pointers they go through.

KNOWN_ANSWER(load_after_store) {
  size_t i = get_global_id(0);
  int before = out[2 * i];
  same[2 * i + 1] = in[i];
  out[2 * ITEMS + i] = before + out[2 * i + 1];
}

KNOWN_ANSWER(store_before_load) {
  size_t i = get_global_id(0);
  out[2 * i + 1] = in[i];
  out[2 * i] = same[2 * i + 1] + n;
}

KNOWN_ANSWER(store_over_store) {
  size_t i = get_global_id(0);
  out[3 * i] = 1;
  same[3 * i] = in[i];
  out[3 * i + 1] = 2;
  out[3 * i + 2] = n;
}

KNOWN_ANSWER(bytes_of_a_word) {
  size_t i = get_global_id(0);
  global uchar* bytes = (global uchar*)same;
  int before = out[2 * i];
  for (int byte = 4; byte < 8; byte++) bytes[8 * i + byte] = n;
  out[2 * ITEMS + i] = before + out[2 * i + 1];
}
