// clbootstrap-probe survey | kernel PLATFORM_INDEX DEVICE_INDEX
#include "base/text.hpp"
#include "probe/events.hpp"
#include "probe/survey.hpp"
#include "probe/vector_add.hpp"

namespace clb {
namespace {

template <typename Handle>
Handle pick(const std::vector<Handle>& handles, const std::string& index_text, const char* kind) {
  const auto index = static_cast<std::size_t>(parse_integer(index_text).value_or(-1));
  if (index >= handles.size()) throw Error("{} {} is no longer listed", kind, index_text);
  return handles[index];
}

void run_request(const Strings& arguments) {
  if (arguments == Strings{"survey"}) return emit_survey();
  if (arguments.size() != 3 || arguments[0] != "kernel") throw Error("this program is run by clbootstrap");
  enter_stage("platform");
  auto* const platform = pick(list_platforms(), arguments[1], "platform");
  enter_stage("device");
  check_vector_add(pick(list_devices(platform), arguments[2], "device"));
}

}  // namespace
}  // namespace clb

int main(int argc, char** argv) {
  clb::open_events();
  try {
    clb::run_request({argv + 1, argv + argc});
    clb::emit({{"done", true}});
    return 0;
  } catch (const clb::Error& error) {
    clb::emit({{"error", error.what()}, {"log", error.quotation}});
    return 1;
  }
}
