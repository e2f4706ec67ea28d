// The fault of vector_subtracted_from_constant.cl, written out for each operator that does not commute.
// global: 8
// local: 8
// buffer result: uint 48
// value n: int 5
kernel void k(global uint* result, int n) {
  uint i = get_global_id(0);
  uint4 quotient = (uint4)(i + 2u), remainder = (uint4)(i + 300u), left = (uint4)(i & 1u), right = (uint4)(i & 3u);
  float4 difference = (float4)((float)i), ratio = (float4)(2.0f);
  for (int j = 0; j < n; j++) {
    quotient = (uint4)(1000u) / quotient;
    difference = (float4)(100.0f) - difference;
    ratio = (float4)(64.0f) / ratio;
    right = (uint4)(21u) >> right;
  }
  for (int j = 0; j < n - 3; j++) {
    remainder = (uint4)(1009u) % remainder;
    left = (uint4)(2u) << left;
  }
  result[6 * i + 0] = quotient.s1;
  result[6 * i + 1] = remainder.s2;
  result[6 * i + 2] = left.s0;
  result[6 * i + 3] = right.s3;
  result[6 * i + 4] = (uint)(int)difference.s0;
  result[6 * i + 5] = (uint)(int)(ratio.s2 + 0.5f);
}
