// Known answers, for each kind of fault that a CPU runtime has been seen to have.
#pragma once

#include "bundle/manifest.hpp"
#include "verify/probe.hpp"

namespace clb {

enum class Thoroughness { one_kernel_a_kind, all_kernels };

// Returns one result for each kind. A failure's message says in plain words what goes wrong.
std::vector<CheckResult> check_known_answers(const ProbeOptions& options, const Platform& platform,
                                             const Device& device, Thoroughness thoroughness);

// Whether the build has our kernel compiler, so that a wrong answer is a failure of ours, and not a warning.
bool has_our_compiler(const Manifest& manifest);

}  // namespace clb
