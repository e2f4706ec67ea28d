// The privilege boundary. An ordinary user plans and builds; each step then runs as
// `sudo clbootstrap privileged-step JSON`, which trusts nothing of the user's but that argument.
#pragma once

#include "base/reporter.hpp"
#include "ops/switch/step.hpp"

namespace clb {

inline constexpr const char* kPrivilegedCommand = "privileged-step";

// `options`, such as --quiet and --trust, are passed on. Returns what Executor::perform does.
std::string perform_through_sudo(const StepRequest& request, const Strings& options, Reporter& reporter);

// This is what root runs on the other side of sudo.
std::string perform_privileged(const std::string& request_text, Reporter& reporter);

}  // namespace clb
