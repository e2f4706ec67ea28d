// Chooses a local size. Work-items are vectorised along x, so a work-group should be a long row, and a
// multiple of the widest vector.
#include <algorithm>

#include "launch.h"

namespace clbootstrap {
namespace {

constexpr size_t kWidestVector = 64;
// Larger groups save next to nothing, and their arrays outgrow the L1 cache.
constexpr size_t kLongestRow = 256;
constexpr size_t kUsualGroup = 1024;
constexpr size_t kGroupsPerThread = 4;

// Estimates the time per work-item in a row of this length, relative to scalar code.
double time_per_item(size_t row) {
  double least = 1;
  for (size_t width = 4; width <= std::min(row, kWidestVector); width *= 2) {
    const double left_over = static_cast<double>(row % width) / static_cast<double>(row);
    least = std::min(least, left_over + (1 - left_over) * (1 / static_cast<double>(width) + 1.0 / 16));
  }
  return least + 1 / static_cast<double>(row);
}

// Rounds down to one of a few sizes, because each size is compiled separately, which takes far longer than a
// small launch. A merge sort, for example, halves its launch size again and again.
size_t round_to_common_size(size_t most) {
  if (most >= kLongestRow) return most;
  for (const size_t size : {32, 8, 4})
    if (size <= most) return size;
  return 1;
}

size_t largest_divisor(size_t number, size_t most) {
  size_t divisor = std::max<size_t>(std::min(number, most), 1);
  while (number % divisor != 0) --divisor;
  return divisor;
}

}  // namespace
}  // namespace clbootstrap

void clbootstrap_choose_local_size(const size_t global[3], size_t most_items, size_t threads,
                                   size_t local[3]) {
  using namespace clbootstrap;
  // Even a few work-items may each have much to do, so every thread gets some.
  const double share = static_cast<double>(global[0]) * static_cast<double>(global[1]) *
                       static_cast<double>(global[2]) / static_cast<double>(std::max<size_t>(threads, 1));
  const auto up_to = [&](size_t limit, double items) {
    return static_cast<size_t>(std::clamp(items, 1.0, static_cast<double>(std::min(limit, most_items))));
  };
  const size_t wanted =
      round_to_common_size(up_to(kUsualGroup, std::max(share / kGroupsPerThread, std::min(share, 32.0))));

  local[0] = 1;
  const size_t longest = std::min(global[0], up_to(most_items, share));
  for (size_t row = 2; row <= longest; ++row) {
    // A longer row than wanted is only for a size without small divisors.
    if (row > std::min(wanted, kLongestRow) && local[0] >= std::min<size_t>(wanted, 16)) break;
    if (global[0] % row == 0 && time_per_item(row) < time_per_item(local[0])) local[0] = row;
  }
  local[1] = largest_divisor(global[1], wanted / local[0]);
  local[2] = largest_divisor(global[2], wanted / (local[0] * local[1]));
}
