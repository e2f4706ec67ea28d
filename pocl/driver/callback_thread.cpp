#include "callback_thread.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "guest_thread.hpp"

namespace clb_callback_thread {
namespace {

struct Call {
  void (*function)(void*);
  void* argument;
};

struct Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Call> calls;
  bool has_thread = false;
  bool in_call = false;
};

// Never freed: a callback may run while the process exits.
Queue* queue;
std::atomic<bool> has_stranded_calls{false};

void make_next_call(Queue& own, std::unique_lock<std::mutex>& lock) {
  const Call call = own.calls.front();
  own.calls.pop_front();
  own.in_call = true;
  lock.unlock();
  call.function(call.argument);
  lock.lock();
  own.in_call = false;
  own.changed.notify_all();
}

void* serve(void* argument) {
  Queue& own = *static_cast<Queue*>(argument);
  pthread_setname_np(pthread_self(), "pocl-callbacks");
  std::unique_lock<std::mutex> lock(own.mutex);
  while (true) {
    own.changed.wait(lock, [&] { return !own.calls.empty() && !own.in_call; });
    make_next_call(own, lock);
  }
}

// After a callback has told the program to go on, its thread still takes the lock of the event. The limit is
// for a callback that blocks, or that forks itself.
void before_fork() {
  std::unique_lock<std::mutex> lock(queue->mutex);
  queue->changed.wait_for(lock, std::chrono::milliseconds(100), [] { return !queue->in_call; });
}

// In a child, the calls that are still due belong to the parent.
void make_queue() {
  queue = new Queue;
  has_stranded_calls = false;
}

}  // namespace
}  // namespace clb_callback_thread

void clb_call_later(void (*function)(void*), void* argument) {
  using namespace clb_callback_thread;
  static std::once_flag first;
  std::call_once(first, [] {
    make_queue();
    pthread_atfork(before_fork, nullptr, make_queue);
  });
  const std::lock_guard<std::mutex> guard(queue->mutex);
  queue->calls.push_back({function, argument});
  pthread_t thread;
  if (!queue->has_thread && clb_driver::start_guest_thread(thread, serve, queue)) {
    pthread_detach(thread);
    queue->has_thread = true;
  }
  has_stranded_calls = !queue->has_thread;
  queue->changed.notify_all();
}

void clb_make_stranded_calls(void) {
  using namespace clb_callback_thread;
  if (!has_stranded_calls) return;
  std::unique_lock<std::mutex> lock(queue->mutex);
  while (!queue->has_thread && !queue->in_call && !queue->calls.empty()) make_next_call(*queue, lock);
  has_stranded_calls = !queue->has_thread && !queue->calls.empty();
}
