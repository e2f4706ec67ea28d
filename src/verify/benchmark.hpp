#pragma once

#include "verify/probe.hpp"

namespace clb {

// Returns the files of kernels/bench/, without their endings.
Strings benchmark_names();

struct BenchmarkResult {
  double write_ms = 0;
  double kernel_ms = 0;
  double read_ms = 0;
  // Why there are no times, if there are none.
  std::string unsupported;
  std::optional<ProbeFailure> failure;

  bool timed() const { return unsupported.empty() && !failure; }
};

BenchmarkResult run_benchmark(const ProbeOptions& options, const Platform& platform, const Device& device,
                              const std::string& name);

// Returns the mean of the kernels' times. Returns nothing unless every kernel was timed, since means of
// different sets cannot be compared.
std::optional<double> geometric_mean_ms(const std::vector<BenchmarkResult>& results);

}  // namespace clb
