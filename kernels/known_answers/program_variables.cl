// Variables of the program that start out pointing to each other.

global int numbers[] = {5, 6, 7, 8};
global struct {
  int first;
  global int* to[2];
} holder = {1, {numbers, numbers + 2}};

KNOWN_ANSWER(pointers_in_a_struct) {
  size_t i = get_global_id(0);
  out[i] = holder.first + holder.to[i % 2][n - 2];
}
