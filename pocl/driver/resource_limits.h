// How many CPUs and how much memory this process may use, given its affinity mask, its cgroups and its
// rlimits.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A cgroup's CPU quota lowers the count too. A fraction of a CPU is rounded up.
unsigned clb_allowed_cpus(void);

uint64_t clb_allowed_memory(void);

// Returns how many more bytes the process may map under `ulimit -v` and `ulimit -d`.
uint64_t clb_mappable_bytes(void);

// These set the calling thread's affinity: to all of the process's CPUs, or to the one with index `place`
// among them.
void clb_use_allowed_cpus(void);
void clb_pin_to_allowed_cpu(unsigned place);

// glibc briefly maps this much for a malloc arena when a thread first allocates. It keeps half, of which
// little is writable.
#define CLB_NEW_HEAP_BYTES ((uint64_t)128 << 20)

#ifdef __cplusplus
}
#endif
