#include "verify/benchmark.hpp"

#include <cmath>

#include "base/embedded.hpp"

namespace clb {

Strings benchmark_names() {
  Strings names;
  for (const auto& file : embedded_files()) {
    if (const fs::path path(file.first); path.parent_path() == "kernels/bench") names.push_back(path.stem());
  }
  return names;
}

std::optional<double> geometric_mean_ms(const std::vector<BenchmarkResult>& results) {
  if (results.empty() || !std::ranges::all_of(results, &BenchmarkResult::timed)) return std::nullopt;
  double logs = 0;
  for (const auto& result : results) logs += std::log(result.kernel_ms);
  return std::exp(logs / static_cast<double>(results.size()));
}

BenchmarkResult run_benchmark(const ProbeOptions& options, const Platform& platform, const Device& device,
                              const std::string& name) {
  const ProbeRun probe =
      run_probe(options, {"time", std::to_string(platform.index), std::to_string(device.index), name});
  BenchmarkResult result{.failure = probe.failure};
  for (const auto& event : probe.events) {
    result.unsupported = event.value("unsupported", result.unsupported);
    if (!event.contains("times")) continue;
    result.write_ms = event["times"].at(0);
    result.kernel_ms = event["times"].at(1);
    result.read_ms = event["times"].at(2);
  }
  return result;
}

}  // namespace clb
