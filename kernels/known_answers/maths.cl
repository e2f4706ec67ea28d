// A zero or a huge value in one lane must leave the others alone.

KNOWN_ANSWER(tangent_beside_a_huge_value) {
  size_t i = get_global_id(0);
  float4 x = (float4)((in[i] + 1) * 0x1p-24f, n * 1e7f, 1, 2);
  out[i] = convert_int_rte(tan(x).x * 0x1p24f);
}

KNOWN_ANSWER(exponent_beside_a_zero) {
  size_t i = get_global_id(0);
  int8 exponents;
  frexp((float8)(8, 8, n - 3, in[i] + 1, 8, 8, 8, 8), &exponents);
  out[i] = exponents.s3;
}

KNOWN_ANSWER(remainder_beside_a_zero) {
  size_t i = get_global_id(0);
  out[i] = remainder((float8)(8, 8, n - 3, in[i], 8, 8, 8, 8), (float8)n).s3;
}

KNOWN_ANSWER(fraction_of_negative_zero) {
  float4 whole;
  out[get_global_id(0)] = -signbit(fract((float4)(1, -0.0f * n, 2, 3), &whole)).y;
}
