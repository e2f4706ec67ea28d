// Each work-item has a copy of its own of a struct that is passed by value.

KNOWN_ANSWER(element_changed) {
  int i = get_global_id(0);
  settings.weights[in[i] & 3] += i;
  out[i] = settings.weights[0] + settings.weights[1] + settings.weights[2] + settings.weights[n];
}

KNOWN_ANSWER(changed_across_a_barrier) {
  int i = get_global_id(0);
  settings.weights[i & 3] = in[i];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = settings.weights[i & 3] - settings.weights[(i + n) & 3];
}

void scale(Settings* settings, int by) {
  for (int k = 0; k < 4; k++) settings->weights[k] *= by;
}

KNOWN_ANSWER(changed_in_a_helper) {
  int i = get_global_id(0);
  scale(&settings, in[i]);
  out[i] = settings.weights[i & 3];
}
