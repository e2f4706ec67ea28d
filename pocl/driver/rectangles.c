// Tests whether the source and the destination of a rectangular copy within one buffer or image overlap.
#include "pocl_cl.h"

static size_t distance(size_t a, size_t b) {
  return a > b ? a - b : b - a;
}

// A pitch is at least as long as the row or slice that it steps over. So only the two multiples of it nearest
// to `gap` can give an overlap.
static bool overlaps_at(size_t gap, unsigned dimension, const size_t* region, const size_t* pitches) {
  if (dimension == 0) return gap < region[0];
  const size_t pitch = pitches[dimension];
  for (size_t steps = gap / pitch; steps <= gap / pitch + 1 && steps < region[dimension]; ++steps)
    if (overlaps_at(distance(gap, steps * pitch), dimension - 1, region, pitches)) return true;
  return false;
}

bool clb_rectangles_overlap(const size_t* first, const size_t* second, const size_t* region, size_t row_pitch,
                            size_t slice_pitch) {
  const size_t gap = distance(first[0] + first[1] * row_pitch + first[2] * slice_pitch,
                              second[0] + second[1] * row_pitch + second[2] * slice_pitch);
  return overlaps_at(gap, 2, region, (size_t[]){1, row_pitch, slice_pitch});
}
