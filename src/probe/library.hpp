#pragma once

#include <string>

namespace clb {

// Opens a driver as a loader would, and emits what a loader does not report: the dynamic linker's error, or
// the driver's answer when asked for its platforms.
void emit_library(const std::string& name, bool bind_now);

}  // namespace clb
