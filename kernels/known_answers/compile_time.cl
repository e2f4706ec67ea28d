// Each index comes from the two before it. A compiler that follows every path back never finishes.

#define STEP(next, last, earlier) \
  next = last - earlier + zeros[step++ & 7]; \
  sum += middle[next];
#define SIX_STEPS STEP(c, b, a) STEP(a, c, b) STEP(b, a, c) STEP(c, b, a) STEP(a, c, b) STEP(b, a, c)

KNOWN_ANSWER(chain_of_indices) {
  global const int *zeros = same + ITEMS, *middle = in + 2 * ITEMS;
  int i = get_global_id(0), a = i + zeros[8], b = 2 * i + zeros[9], c, sum = 0, step = 0;
  SIX_STEPS SIX_STEPS SIX_STEPS SIX_STEPS SIX_STEPS SIX_STEPS SIX_STEPS SIX_STEPS
  out[i] = sum;
}
