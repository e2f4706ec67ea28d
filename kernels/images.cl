__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Transposes a square image.
__kernel void images(__read_only image2d_t source, __write_only image2d_t transposed) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(transposed, at, read_imagef(source, nearest, at.yx));
}
