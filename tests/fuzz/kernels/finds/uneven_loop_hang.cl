// Work-items meet a barrier on the first trip, and then loop unequally. Never ended.
// global: 3
// local: 3
// buffer in0: uint 160
__attribute__((reqd_work_group_size(3, 1, 1)))
kernel void k(global const uint* restrict in0) {
  uint i = get_global_id(0);
  for (int j10 = 0; j10 < 1 + (int)((uint)(int)(convert_float4(vload4(i, in0) & 511u)).s3 % 4u); j10++) {
    if (j10 < 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
}
