// The right answers to the kernels of kernels/known_answers/, worked out here one work-item at a time.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "probe/scenarios.hpp"

namespace clb::known {

inline constexpr int kItems = 256;
inline constexpr int kGroup = 64;
// The kernels' arguments `n` and `settings`.
inline constexpr int kN = 3;
inline constexpr std::array<int, 4> kWeights{2, 3, 5, 7};

// Element i of the buffer `in`.
constexpr int in(int i) {
  return (37 * i + 11) % 251;
}

struct Answer {
  const char* kernel;
  // Element i of `out`, which starts as zeros, for each i below `length`. The rest must stay zero.
  std::function<int(int i)> element;
  int length = kItems;
  std::vector<std::size_t> range{kItems};
  // If it is empty, the runtime chooses the work-group size.
  std::vector<std::size_t> group{kGroup};
  std::string printed;
};

struct Kind {
  // Their kernels are in the file that is named after the kind. The proof during an install runs only the
  // first.
  std::vector<Answer> answers;
  std::vector<Scenario> scenarios;
  // What the device must have: an extension, or a feature whose query gives other than 0.
  std::string extension;
  cl_device_info feature = 0;
  const char* feature_name = "";
  bool needs_newer_language = false;
};

const std::map<std::string, Kind>& kinds();

}  // namespace clb::known
