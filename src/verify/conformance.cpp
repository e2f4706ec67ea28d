#include "verify/conformance.hpp"

#include <fmt/format.h>

#include <deque>

namespace clb {
namespace {

struct FaultKind {
  // Of its file in kernels/known_answers/.
  const char* name;
  const char* fault;
};

const std::deque<FaultKind> kFaultKinds{
    {"memory_order", "a work-item's loads and stores of one place happen out of order"},
    {"struct_arguments", "a struct that is passed by value and changed is shared between work-items"},
    {"barriers", "kernels with barriers under conditions or in loops go wrong"},
    {"private_arrays", "kernels with large private arrays go wrong"},
    {"printf", "printf prints vectors wrongly"},
    {"vector_loops", "a vector that a loop updates comes out wrong"},
    {"atomic_order", "atomic or volatile accesses go wrong"}};

// Runs the probe once, and moves each kind that it got to from `waiting` to `results`.
void check_until_failure(const ProbeOptions& options, Strings arguments, std::deque<FaultKind>& waiting,
                         std::vector<CheckResult>& results) {
  for (const auto& kind : waiting) arguments.emplace_back(kind.name);
  const auto start = std::chrono::steady_clock::now();
  const ProbeRun probe = run_probe(options, arguments);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::size_t begun = 0;
  std::string kernel;
  std::string unsupported;
  for (const auto& event : probe.events) {
    begun += event.count("kind");
    kernel = event.contains("kind") ? "" : event.value("kernel", kernel);
    unsupported = event.value("unsupported", unsupported);
  }
  // A failure before the first kind would come again for each of the others.
  const std::size_t settled = begun == 0 ? waiting.size() : std::min(begun, waiting.size());
  for (std::size_t i = 0; i < settled; ++i, waiting.pop_front()) {
    CheckResult& result =
        results.emplace_back(CheckResult{.name = waiting.front().name,
                                         .unsupported = unsupported,
                                         .seconds = taken.count() / static_cast<double>(settled)});
    if (!probe.failure || i + 1 < begun) continue;
    result.failure = probe.failure;
    if (!kernel.empty())
      result.failure->message =
          fmt::format("{} ({}: {})", waiting.front().fault, kernel, probe.failure->message);
  }
}

}  // namespace

std::vector<CheckResult> check_known_answers(const ProbeOptions& options, const Platform& platform,
                                             const Device& device, Thoroughness thoroughness) {
  const Strings request{"answers", std::to_string(platform.index), std::to_string(device.index),
                        thoroughness == Thoroughness::all_kernels ? "all" : "first"};
  std::vector<CheckResult> results;
  for (auto waiting = kFaultKinds; !waiting.empty();) check_until_failure(options, request, waiting, results);
  return results;
}

bool has_our_compiler(const Manifest& manifest) {
  return manifest.has_feature(kOurCompiler);
}

}  // namespace clb
