// Starts a worker thread that takes none of the program's signals, and has a stack of known size.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <initializer_list>

namespace clb_driver {

// The kernel compiler runs on this stack. A kernel that needs more at run time gets a separate one
// (compiler/kernel_stack.h).
constexpr size_t kThreadStack = size_t{8} << 20;

inline bool start_worker_thread(pthread_t& thread, void* (*run)(void*), void* argument) {
  // A signal for the process must reach a thread of the program's, which may wait for it in sigwait.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, own);
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kThreadStack);
  pthread_attr_setguardsize(&attributes, size_t{64} << 10);
  int failure = pthread_create(&thread, &attributes, run, argument);
  // The program's thread-local data comes out of the stack, and may not fit.
  if (failure == EINVAL) failure = pthread_create(&thread, nullptr, run, argument);
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return failure == 0;
}

}  // namespace clb_driver
