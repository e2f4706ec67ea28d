// Prints each finding the first time that a process has it, logs it, and makes the exit status non-zero.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "kernel_description.hpp"

namespace clbootstrap::sanitizer {

struct Finding {
  struct Side {
    // For the second side of a finding, a label such as "read by".
    std::string role;
    std::array<uint64_t, 3> work_item, group;
    SourceLocation location;
  };

  // The check's name, as POCL_SANITIZE spells it.
  const char* check;
  std::string message;
  std::string kernel;
  // The argument or variable; empty if there is none.
  std::string name;
  Side side;
  std::optional<Side> other;
  uint64_t count = 1;
};

void report(const Finding& finding);

}  // namespace clbootstrap::sanitizer
