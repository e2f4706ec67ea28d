// Known answers that a kernel alone cannot show: each is a short program against the API.
#pragma once

#include "probe/kernel_runner.hpp"

namespace clb::known {

struct Scenario {
  const char* name;
  // Throws if the runtime does other than the specification says.
  void (*run)(const KernelRunner& runner);
};

std::vector<Scenario> event_scenarios();
std::vector<Scenario> image_scenarios();
std::vector<Scenario> buffer_end_scenarios();
std::vector<Scenario> error_code_scenarios();
std::vector<Scenario> host_process_scenarios();

template <typename Value>
void expect_equal(std::string_view what, const Value& got, const Value& wanted) {
  if (got != wanted) throw Error("{} is {}, but should be {}", what, got, wanted);
}

}  // namespace clb::known
