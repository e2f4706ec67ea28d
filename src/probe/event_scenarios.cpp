#include <atomic>
#include <chrono>
#include <thread>

#include "probe/scenarios.hpp"

namespace clb::known {
namespace {

using Event = Owned<cl_event>;

Event new_user_event(const KernelRunner& runner) {
  return create("clCreateUserEvent", clCreateUserEvent, clReleaseEvent, runner.context());
}

void open(const Event& user_event, cl_int status) {
  check_call(clSetUserEventStatus(user_event.get(), status), "clSetUserEventStatus");
}

// Returns null if the runtime refuses it.
Event fill_after(cl_command_queue queue, const Owned<cl_mem>& buffer, const Event& earlier) {
  const cl_int seven = 7;
  cl_event awaited = earlier.get();
  cl_event event = nullptr;
  clEnqueueFillBuffer(queue, buffer.get(), &seven, sizeof seven, 0, sizeof seven, 1, &awaited, &event);
  return {event, clReleaseEvent};
}

void command_after_a_failure(const KernelRunner& runner) {
  const Event user_event = new_user_event(runner);
  open(user_event, -1);
  const Event fill = fill_after(runner.queue(), runner.buffer(std::vector{0}), user_event);
  cl_event handle = fill.get();
  if (handle != nullptr && clWaitForEvents(1, &handle) == CL_SUCCESS)
    throw Error("a command succeeded though it waited for one that failed");
}

void callback_of_a_failure(const KernelRunner& runner) {
  // The runtime may call it after this function has given up.
  static std::atomic<cl_int> reported = 0;
  const Event user_event = new_user_event(runner);
  const auto buffer = runner.buffer(std::vector{0});
  const Event fill = fill_after(runner.queue(), buffer, user_event);
  check_call(clSetEventCallback(
                 fill.get(), CL_COMPLETE, [](cl_event, cl_int status, void*) { reported = status; }, nullptr),
             "clSetEventCallback");
  check_call(clFlush(runner.queue()), "clFlush");
  open(user_event, -1);
  for (int tries = 0; tries < 500 && reported == 0; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (reported >= 0) throw Error("the callback of a failed command was not told of the failure");
}

void long_chain_behind_a_failure(const KernelRunner& runner) {
  const Event user_event = new_user_event(runner);
  const auto buffer = runner.buffer(std::vector{0});
  Event last = fill_after(runner.queue(), buffer, user_event);
  for (int i = 0; i < 50000; ++i) last = fill_after(runner.queue(), buffer, last);
  open(user_event, -1);
  // The wait only has to return, since how far a failure spreads is up to the runtime.
  cl_event handle = last.get();
  clWaitForEvents(1, &handle);
}

void blocking_read_out_of_order(const KernelRunner& runner) {
  const cl_command_queue_properties out_of_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  if ((device_value<cl_ulong>(runner.device(), CL_DEVICE_QUEUE_PROPERTIES).value_or(0) & out_of_order) == 0)
    return;
  const auto queue = create("clCreateCommandQueue", clCreateCommandQueue, clReleaseCommandQueue,
                            runner.context(), runner.device(), out_of_order);
  const Event user_event = new_user_event(runner);
  const auto held_back = runner.buffer(std::vector{0});
  const auto other = runner.buffer(std::vector{5});
  const Event fill = fill_after(queue.get(), held_back, user_event);
  cl_int value = 0;
  check_call(
      clEnqueueReadBuffer(queue.get(), other.get(), CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr),
      "clEnqueueReadBuffer");
  open(user_event, CL_COMPLETE);
  check_call(clFinish(queue.get()), "clFinish");
  expect_equal("what was read", value, 5);
}

}  // namespace

std::vector<Scenario> event_scenarios() {
  return {{"callback_of_a_failure", callback_of_a_failure},
          {"command_after_a_failure", command_after_a_failure},
          {"blocking_read_out_of_order", blocking_read_out_of_order},
          {"long_chain_behind_a_failure", long_chain_behind_a_failure}};
}

}  // namespace clb::known
