// Vectors wider than the CPU's registers, each with one more argument behind it.

KNOWN_ANSWER(wide_integers) {
  printf("%v16hld %d\n", vload16(0, in), n);
  printf("%v8hld %d\n", vload8(0, in), n);
}

KNOWN_ANSWER(narrow_integers) {
  printf("%v2hd %d\n", convert_short2(vload2(0, in)), n);
  printf("%v3hld %d\n", vload3(0, in), n);
  printf("%v16hd %d\n", convert_short16(vload16(0, in)), n);
}

KNOWN_ANSWER(wide_longs_and_floats) {
  printf("%v16ld %d\n", convert_long16(vload16(0, in)), n);
  printf("%.0v16hlf %d\n", convert_float16(vload16(0, in)), n);
}
