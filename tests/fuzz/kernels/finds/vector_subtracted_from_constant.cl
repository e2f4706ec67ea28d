// A vector is the right operand of its own update, and one lane is read. LLVM's instcombine swapped the operands.
// global: 3 3
// local: any
// buffer result: uint 25
kernel void k(global uint* result) {
  uint i = get_global_id(0) + get_global_size(0) * (get_global_id(1));
  uchar4 v4 = (uchar4)((uchar)0);
  for (uint j10 = 0; j10 < 36; j10++) {
    v4 = (uchar4)((uchar)1) - v4;
  }
  result[i] = (uint)(int)v4.s3;
}
