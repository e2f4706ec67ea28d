#include "probe/benchmarks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"

namespace clb {
namespace {

constexpr std::size_t kReduceGroup = 256;

std::uint32_t as_word(double value) {
  return static_cast<std::uint32_t>(value);
}

bool is_on_border(std::size_t n, std::size_t i) {
  return i % n == 0 || i % n == n - 1 || i / n == 0 || i / n == n - 1;
}

double host_triad(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  return a[i] + 3 * b[i];
}

double host_polynomial(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  double sum = 0;
  for (int k = 16; k > 0; --k) sum = (sum + 1.0 / k) * (a[i] - b[i]);
  return 1 + sum;
}

double host_hash(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  std::uint32_t hash = as_word(a[i]);
  for (int round = 0; round < 4; ++round)
    hash = std::rotl((hash ^ (hash >> 15U)) * 2654435761U, 13) + as_word(b[i]);
  return hash;
}

double host_stencil(const Numbers& a, const Numbers& b, std::size_t n, std::size_t i) {
  return is_on_border(n, i) ? a[i] : 0.25 * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] + b[i]);
}

double host_exp_log(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  return std::log(1 + std::exp(8 * a[i] - 4)) + std::exp(-b[i] * b[i]);
}

double host_waves(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  return std::sqrt(a[i]) * std::sin(20 * b[i]) + std::pow(b[i], 2.2) * std::cos(20 * a[i]);
}

double host_matmul(const Numbers& a, const Numbers& b, std::size_t n, std::size_t i) {
  double sum = 0;
  for (std::size_t k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
  return sum;
}

double host_collatz(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  int steps = 0;
  for (std::uint32_t value = ((as_word(a[i]) ^ as_word(b[i])) & 0xffffU) + 1; value != 1; ++steps) {
    value = value % 2 == 1 ? 3 * value + 1 : value / 2;
  }
  return steps;
}

double host_reduce(const Numbers& a, const Numbers& b, std::size_t /*n*/, std::size_t i) {
  double sum = 0;
  for (std::size_t k = i * kReduceGroup; k < (i + 1) * kReduceGroup; ++k) sum += a[k] * b[k];
  return sum;
}

double host_sobel(const Numbers& a, const Numbers& b, std::size_t n, std::size_t i) {
  if (is_on_border(n, i)) return 0;
  const auto smoothed = [&](std::size_t centre, std::size_t step) {
    return a[centre - step] + 2 * a[centre] + a[centre + step];
  };
  const double slope =
      std::abs(smoothed(i + 1, n) - smoothed(i - 1, n)) + std::abs(smoothed(i + n, 1) - smoothed(i - n, 1));
  return std::min(as_word(slope) / 4, 255U) & as_word(b[i]);
}

}  // namespace

const Benchmark& benchmark_named(const std::string& name) {
  static const std::vector<Benchmark> benchmarks{
      {"collatz", Element::uint32, 1U << 14U, 1, 0, host_collatz},
      {"exp_log", Element::float32, 1U << 18U, 1, 0, host_exp_log},
      {"hash", Element::uint32, 1U << 20U, 1, 0, host_hash},
      {"matmul", Element::float32, 192, 2, 0, host_matmul},
      {"matmul_tiled", Element::float32, 192, 2, 16, host_matmul},
      {"polynomial", Element::float32, 1U << 20U, 1, 0, host_polynomial},
      {"reduce", Element::float32, 1U << 19U, 1, kReduceGroup, host_reduce, kReduceGroup},
      {"sobel", Element::uint8, 1024, 2, 0, host_sobel},
      {"stencil", Element::float32, 1024, 2, 0, host_stencil},
      {"triad", Element::float32, 1U << 21U, 1, 0, host_triad},
      {"waves", Element::float32, 1U << 16U, 1, 0, host_waves},
  };
  const auto found = std::ranges::find(benchmarks, name, &Benchmark::name);
  if (found == benchmarks.end()) throw Error("there is no benchmark named {}", name);
  return *found;
}

}  // namespace clb
