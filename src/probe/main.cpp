// clbootstrap-probe survey | load LIBRARY lazy|now | check|time PLATFORM_INDEX DEVICE_INDEX NAME
//                   | build|build-spirv PLATFORM_INDEX DEVICE_INDEX SOURCE OPTIONS BINARY_FILE
//                   | answers PLATFORM_INDEX DEVICE_INDEX first|all KIND...
// Any of them may follow `as USER_ID`.
#include <grp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "probe/checks.hpp"
#include "probe/conformance.hpp"
#include "probe/enumeration.hpp"
#include "probe/events.hpp"
#include "probe/library.hpp"
#include "probe/timing.hpp"
#include "probe/user_program.hpp"

namespace clb {
namespace {

template <typename Handle>
Handle pick(const std::vector<Handle>& handles, const std::string& index_text, const char* kind) {
  const auto index = static_cast<std::size_t>(parse_integer(index_text).value_or(-1));
  if (index >= handles.size()) throw Error("{} {} is no longer listed", kind, index_text);
  return handles[index];
}

cl_device_id pick_device(const std::string& platform_index, const std::string& device_index) {
  enter_stage("platform");
  auto* const platform = pick(list_platforms(), platform_index, "platform");
  enter_stage("device");
  return pick(list_devices(platform), device_index, "device");
}

// Root in a container may not be allowed to change user. The probe then goes on as root.
void become(uid_t id) {
  if (setgroups(0, nullptr) != 0 || setgid(id) != 0 || setuid(id) != 0) return;
  // Changing the user clears the parent-death signal, so it is set again.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void run_request(Strings arguments) {
  if (arguments.size() > 2 && arguments[0] == "as") {
    become(static_cast<uid_t>(parse_integer(arguments[1]).value_or(0)));
    arguments.erase(arguments.begin(), arguments.begin() + 2);
  }
  if (arguments == Strings{"survey"}) return emit_enumeration();
  if (arguments.size() == 3 && arguments[0] == "load")
    return emit_library(arguments[1], arguments[2] == "now");
  if (arguments.size() == 4 && arguments[0] == "check")
    return run_check(arguments[3], pick_device(arguments[1], arguments[2]));
  if (arguments.size() == 4 && arguments[0] == "time")
    return time_benchmark(arguments[3], pick_device(arguments[1], arguments[2]));
  if (arguments.size() > 4 && arguments[0] == "answers") {
    return check_known_answers({arguments.begin() + 4, arguments.end()}, arguments[3] == "all",
                               pick_device(arguments[1], arguments[2]));
  }
  if (arguments.size() == 6 && (arguments[0] == "build" || arguments[0] == "build-spirv"))
    return build_user_program(pick_device(arguments[1], arguments[2]), arguments[0] != "build", arguments[3],
                              arguments[4], arguments[5]);
  throw Error("this program is run by clbootstrap");
}

}  // namespace
}  // namespace clb

int main(int argc, char** argv) {
  clb::open_events();
  // A driver's crash is a result here, and should leave no core file behind.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    clb::run_request({argv + 1, argv + argc});
    clb::emit({{"done", true}});
    return 0;
  } catch (const clb::Error& error) {
    clb::emit({{"error", error.what()}, {"log", error.quotation}});
    return 1;
  }
}
