// Keeps the worker pool usable across fork(). A child that is forked while the pool is idle gets a new pool.
// One that is forked during a command or a compilation cannot finish that work, so its device becomes
// unavailable.
#include <pthread.h>
#include <sys/mman.h>

#include "worker_pool_state.hpp"

namespace clb_driver {
namespace {

// A worker that is only cleaning up counts as busy, so the fork waits briefly for it.
void before_fork() {
  wait_while_any_worker(
      [](const Worker& worker) { return worker.ending_event != nullptr && &worker != this_worker; }, false);
}

// Threads do not survive a fork. The child starts its own workers with its first command.
void after_fork_in_child() {
  const bool broken = pool->waiting > 0 || threads_in_compiler > 0 ||
                      any_worker([](const Worker& worker) { return worker.busy.load(); });
  if (broken) return settings.on_broken_fork();
  for (unsigned i = 0; i < pool->size; ++i) munmap(pool->workers[i].scratch, settings.scratch_bytes);
  if (pool->host_worker.scratch != nullptr) munmap(pool->host_worker.scratch, settings.scratch_bytes);
  pool = new Pool;
}

}  // namespace

bool install_fork_handlers() {
  return pthread_atfork(before_fork, nullptr, after_fork_in_child) == 0;
}

}  // namespace clb_driver

void clb_pool_enter_compiler(void) {
  ++clb_driver::threads_in_compiler;
}

void clb_pool_leave_compiler(void) {
  --clb_driver::threads_in_compiler;
}
