// Runs code that may crash, hang or exhaust memory in a copy of this process, which the program never
// notices.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace clb_spirv {

struct ChildLimits {
  long cpu_seconds;
  // This is in addition to what the process already holds.
  long mebibytes;
};

struct ChildResult {
  // The result of `work`, if it returned.
  std::optional<std::string> output;
  // What it wrote to standard error, and why it was ended.
  std::string log;
};

// `work` must not call exit(), which would run the program's handlers.
ChildResult run_in_child(const std::function<std::string()>& work, const ChildLimits& limits);

// Ends the child with no output. Only `work` may call it.
[[noreturn]] void refuse(const std::string& reason);

}  // namespace clb_spirv
