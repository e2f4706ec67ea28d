#pragma once

#include <string>

namespace clb {

// Opens a driver as a loader would, and emits what a loader keeps to itself: the dynamic linker's complaint,
// or the driver's answer when asked for its platforms.
void emit_library(const std::string& name, bool bind_now);

}  // namespace clb
