#pragma once

#include "base/text.hpp"

namespace clb {

// Parses, runs the command and reports. Returns the exit code.
int run_tool(const Strings& words);

}  // namespace clb
