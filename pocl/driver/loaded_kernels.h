// The kernels whose machine code is in the process. The least recently used go when there are too many. All
// functions are thread-safe, and none waits for the compiler.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  void* launcher;
  // The stack that a work-group takes is the first, and the second for each work-item.
  size_t stack_bytes, stack_bytes_per_item;
  // What the compiler wrote for the sanitizer and for the profile. Each may be null.
  const char *checks, *remarks;
} clb_kernel;

// `key` says all that the code was compiled for. A kernel that any of these returns stays until it is
// released.
const clb_kernel* clb_find_kernel(const void* key, size_t key_size);
// Null if the file cannot be loaded.
const clb_kernel* clb_add_kernel(const void* key, size_t key_size, const char* path, const char* kernel_name);
// From the bytes of an object file. If it cannot be loaded, it prints why not.
const clb_kernel* clb_add_kernel_from_memory(const void* key, size_t key_size, const char* object,
                                             size_t size, const char* kernel_name);
// It may be null.
void clb_release_kernel(const clb_kernel* kernel);

#ifdef __cplusplus
}
#endif
