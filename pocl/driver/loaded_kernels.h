// An LRU cache of the kernels whose machine code is loaded. All functions are thread-safe, and none waits for
// the compiler.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  void* launcher;
  // A work-group needs stack_bytes + stack_bytes_per_item * work-items bytes of stack.
  size_t stack_bytes, stack_bytes_per_item;
  // The texts that the compiler embedded for the sanitizer and for the profiler. Each may be null.
  const char *checks, *remarks;
} clb_kernel;

// `key` holds everything that the code was specialised for. A kernel that these functions return stays loaded
// until it is released.
const clb_kernel* clb_find_kernel(const void* key, size_t key_size);
// Returns null if the file cannot be loaded.
const clb_kernel* clb_add_kernel(const void* key, size_t key_size, const char* path, const char* kernel_name);
// Loads from the bytes of an object file, and prints the reason for a failure.
const clb_kernel* clb_add_kernel_from_memory(const void* key, size_t key_size, const char* object,
                                             size_t size, const char* kernel_name);
// `kernel` may be null.
void clb_release_kernel(const clb_kernel* kernel);

#ifdef __cplusplus
}
#endif
