// The probe tells the tool what it finds as one JSON object a line. It names each stage before entering it,
// so that a crash or a hang is pinned to a stage.
#pragma once

#include "base/json.hpp"

namespace clb {

// Takes standard output for events alone; whatever a driver prints goes to standard error.
void open_events();
void emit(const Json& event);
void enter_stage(const char* stage);

}  // namespace clb
