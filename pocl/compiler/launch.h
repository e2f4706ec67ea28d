// What the runtime and the compiler settle between them when a kernel is launched. PoCL's C code includes
// this.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Under the profiler, a kernel's library has a line for each region here: its vector width, or why it has
// none.
#define CLBOOTSTRAP_REMARKS_SYMBOL "clbootstrap_remarks"

// For a launch that leaves the local size open. Each size divides the global one.
void clbootstrap_choose_local_size(const size_t global[3], size_t most_items, size_t threads,
                                   size_t local[3]);

// A kernel may require any power of two up to the largest.
enum { CLBOOTSTRAP_SUB_GROUP_SIZE = 16, CLBOOTSTRAP_LARGEST_SUB_GROUP = 64 };

struct clbootstrap_kernel_traits {
  // 0 if it requires none.
  unsigned required_sub_group_size;
  // Whether the local size need not divide the global one.
  bool takes_non_uniform_groups;
};

// What a kernel reads beyond PoCL's `struct pocl_context`. It lies just before that in memory.
struct clbootstrap_launch {
  size_t enqueued_size[3];
  // The work-items that the last work-group lacks.
  size_t shortfall[3];
  // Where this work-group's local and private memory lie.
  size_t local_start, local_end, private_start, private_end;
  // The worker of sanitizer/runtime/sanitizer.h, if the kernel is checked.
  void* sanitizer;
};

// Something that a kernel may be compiled to rely on, of an argument that is an image or a sampler.
struct clbootstrap_fact {
  unsigned argument;
  // Of an int in the image's description, which has `bytes` in all. Both are 0 for a sampler.
  unsigned offset;
  unsigned bytes;
  int value;
  // The int may also be larger.
  int is_least;
};

#ifdef __cplusplus
}
#endif
