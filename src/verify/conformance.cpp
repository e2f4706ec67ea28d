#include "verify/conformance.hpp"

#include <fmt/format.h>

#include <deque>

namespace clb {
namespace {

struct FaultKind {
  // The name must match the one in src/probe/known_answers.cpp.
  const char* name;
  const char* fault;
};

const std::deque<FaultKind> kKindsOfTheProof{
    {"memory_order", "a work-item's loads and stores of one place happen out of order"},
    {"struct_arguments", "a struct that is passed by value and changed is shared between work-items"},
    {"barriers", "kernels with barriers under conditions or in loops go wrong"},
    {"private_arrays", "kernels with large private arrays go wrong"},
    {"printf", "printf prints vectors wrongly"},
    {"vector_loops", "a vector that a loop updates comes out wrong"},
    {"atomic_order", "atomic or volatile accesses go wrong"}};

// The proof leaves these out: it must stay quick, and must accept the builds of earlier releases.
const std::deque<FaultKind> kFurtherKinds{
    {"maths", "built-in functions of vectors give wrong values"},
    {"half", "functions of half are missing or wrong"},
    {"sub_groups", "sub-groups go wrong"},
    {"uneven_groups", "work-groups of unequal size go wrong"},
    {"program_variables", "a program's variables start with wrong values"},
    {"float_atomics", "atomic functions of float are missing or wrong"},
    {"compile_time", "a short kernel takes very long to compile"},
    {"image_formats", "images of one or two channels are read wrongly"},
    {"buffer_ends", "a kernel reads past the end of a buffer"},
    {"events", "events and queues hang, crash or hide a failure"},
    {"error_codes", "an invalid program or call gets no error code"},
    {"host_process", "the runtime keeps memory that the program does not use"}};

// Runs the probe once, and moves each kind that it got to from `waiting` to `results`.
void check_until_failure(const ProbeOptions& options, Strings arguments, std::deque<FaultKind>& waiting,
                         std::vector<CheckResult>& results) {
  for (const auto& kind : waiting) arguments.emplace_back(kind.name);
  const auto start = std::chrono::steady_clock::now();
  const ProbeRun probe = run_probe(options, arguments);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::string kernel;
  // It has an item for each kind that the probe began.
  Strings unsupported;
  for (const auto& event : probe.events) {
    if (event.contains("kind")) unsupported.push_back(event.value("unsupported", ""));
    kernel = event.contains("kind") ? "" : event.value("kernel", kernel);
  }
  const std::size_t begun = unsupported.size();
  // A failure before the first kind would come again for each of the others.
  std::size_t settled = begun == 0 ? waiting.size() : std::min(begun, waiting.size());
  // On a slow machine the earlier kinds may have used up the time, so the last one gets another try.
  if (begun > 1 && probe.failure && probe.failure->timed_out) --settled;
  for (std::size_t i = 0; i < settled; ++i, waiting.pop_front()) {
    CheckResult& result =
        results.emplace_back(CheckResult{.name = waiting.front().name,
                                         .unsupported = i < begun ? unsupported[i] : "",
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
  std::deque<FaultKind> waiting = kKindsOfTheProof;
  if (thoroughness == Thoroughness::all_kernels)
    waiting.insert(waiting.end(), kFurtherKinds.begin(), kFurtherKinds.end());
  while (!waiting.empty()) check_until_failure(options, request, waiting, results);
  return results;
}

bool has_our_compiler(const Manifest& manifest) {
  return manifest.has_feature(kOurCompiler);
}

}  // namespace clb
