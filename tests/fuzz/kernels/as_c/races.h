// Checks each access to global and local memory: for a data race, a bad index, and local memory not yet
// written.
#pragma once

#include <stddef.h>

// Zeroed memory that is checked from now on.
void* allocate_watched(size_t size, int is_local);
void watch_local_variables(char* start, size_t size);

void enter_group(void);
void enter_work_item(int item);
void pass_barrier(int fences);

// Ends the program: the kernel has no one right result.
_Noreturn void reject(const char* reason);
