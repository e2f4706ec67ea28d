#include "kernel_stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cfenv>
#include <cstdint>

namespace clbootstrap {
namespace {

// This much is reserved for the C library and for signal handlers.
constexpr size_t kStackMargin = size_t{512} << 10;
// A multiple of every page size.
constexpr size_t kStackGuard = size_t{64} << 10;

struct StackBounds {
  uintptr_t lowest = 0;
  size_t size = 0;
};

StackBounds bounds_of_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(lowest), size};
}

struct StackCall {
  void (*work)(void*, void*);
  void* first;
  void* second;
};

// makecontext can pass only ints.
thread_local StackCall pending_call;
// Switching back undoes a change of the floating-point mode, but PoCL remembers which one it has set.
thread_local fenv_t mode_after_call;

bool call_on_new_stack(size_t size, const StackCall& call) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return false;
  ucontext_t caller;
  ucontext_t callee;
  bool called = mprotect(memory, kStackGuard, PROT_NONE) == 0 && getcontext(&callee) == 0;
  if (called) {
    callee.uc_stack.ss_sp = memory;
    callee.uc_stack.ss_size = size;
    callee.uc_link = &caller;
    pending_call = call;
    void (*start)() = [] {
      pending_call.work(pending_call.first, pending_call.second);
      fegetenv(&mode_after_call);
    };
    makecontext(&callee, start, 0);
    called = swapcontext(&caller, &callee) == 0;
    if (called) fesetenv(&mode_after_call);
  }
  munmap(memory, size);
  return called;
}

}  // namespace
}  // namespace clbootstrap

size_t clbootstrap_stack_left(void) {
  thread_local const clbootstrap::StackBounds bounds = clbootstrap::bounds_of_own_stack();
  const size_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - bounds.lowest;
  return left <= bounds.size ? left : 0;
}

size_t clbootstrap_stack_extent(size_t need) {
  return need + clbootstrap::kStackMargin / 2;
}

bool clbootstrap_call_with_stack(size_t need, void (*work)(void*, void*), void* first, void* second) {
  using namespace clbootstrap;
  if (need > CLBOOTSTRAP_STACK_LIMIT) return false;
  if (need + kStackMargin > clbootstrap_stack_left())
    return call_on_new_stack((need + 2 * kStackMargin) / kStackGuard * kStackGuard, {work, first, second});
  work(first, second);
  return true;
}
