// Maths and conversions of cl_khr_fp16.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

KNOWN_ANSWER(exact_maths) {
  size_t i = get_global_id(0);
  half4 x = (half4)(in[i] % 32, n, 0, 1);
  out[i] = convert_int_rte(sqrt(x * x).x + ldexp(x, 2).y + fmod(x, (half4)5).x + exp2(x).y);
}

KNOWN_ANSWER(directed_conversions) {
  size_t i = get_global_id(0);
  out[i] = convert_int(convert_half_rtp(2048 + in[i])) - convert_int(convert_half_rtz(2048 + in[i]));
}

KNOWN_ANSWER(fraction_below_one) {
  half whole;
  out[get_global_id(0)] = fract((half)(-0x1p-14f * n), &whole) * 2048;
}
