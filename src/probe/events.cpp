#include "probe/events.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace clb {
namespace {

int event_stream = STDOUT_FILENO;

}  // namespace

void open_events() {
  event_stream = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void emit(const Json& event) {
  dprintf(event_stream, "%s\n", json_text(event, -1).c_str());
}

void enter_stage(const char* stage) {
  emit({{"stage", stage}});
}

}  // namespace clb
