// What this process may use of the machine: by its affinity mask, its cgroups and its resource limits.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A CPU quota counts, rounded up.
unsigned clb_allowed_cpus(void);

uint64_t clb_allowed_memory(void);

// How much more `ulimit -v` and `ulimit -d` let it map.
uint64_t clb_room_to_map(void);

// Lets the calling thread run on all of the process's CPUs, or only on the one that has this place among
// them.
void clb_use_allowed_cpus(void);
void clb_pin_to_allowed_cpu(unsigned place);

// What glibc maps for a moment when a thread first allocates. It keeps half, of which little is writable.
#define CLB_NEW_HEAP_BYTES ((uint64_t)128 << 20)

#ifdef __cplusplus
}
#endif
