// A vector that a loop updates as the right operand, and of which one lane is read.

KNOWN_ANSWER(subtracted_from_a_constant) {
  int i = get_global_id(0);
  int4 value = (int4)(in[i]);
  for (int trip = 0; trip < 12 * n + 1; trip++) value = (int4)(1000) - value;
  out[i] = value.w;
}

KNOWN_ANSWER(shifted_by_itself) {
  int i = get_global_id(0);
  uint2 value = (uint2)(in[i]);
  for (int trip = 0; trip < 12 * n; trip++) value = (uint2)(0x7fff0000) >> value;
  out[i] = value.y;
}
