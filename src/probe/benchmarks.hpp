// Each kernel of kernels/bench/ is NAME(a, b, out, int n). This gives its size, and the same computation on
// the host.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace clb {

enum class Element { float32, uint32, uint8 };

// Every element type fits a double exactly.
using Numbers = std::vector<double>;

struct Benchmark {
  std::string name;
  Element element = Element::float32;
  // The range is n, or n by n.
  std::size_t n = 0;
  std::size_t dimensions = 1;
  // The work-group size in each dimension. With 0, the driver chooses it.
  std::size_t group = 0;
  std::function<double(const Numbers& a, const Numbers& b, std::size_t n, std::size_t i)> expected;
  // How many work-items share one result.
  std::size_t items_per_result = 1;
};

// Throws if there is none of that name.
const Benchmark& benchmark_named(const std::string& name);

}  // namespace clb
