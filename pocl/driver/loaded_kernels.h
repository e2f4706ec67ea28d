// The kernels whose machine code is in the process. The least recently used go when there are too many. All
// functions are thread-safe, and none waits for the compiler.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  void* launcher;
  // The stack that a work-group takes is the first, and the second for each work-item.
  size_t stack_bytes, stack_bytes_per_item;
} clb_kernel;

// `key` says all that the code was compiled for. A kernel that either function returns stays until it is
// released.
const clb_kernel* clb_find_kernel(const void* key, size_t key_size);
// Null if the file cannot be loaded. Why not is printed, unless `quiet`.
const clb_kernel* clb_add_kernel(const void* key, size_t key_size, const char* path, const char* kernel_name,
                                 bool quiet);
void clb_release_kernel(const clb_kernel* kernel);

#ifdef __cplusplus
}
#endif
