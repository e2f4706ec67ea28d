// The interface between the driver and the compiler for a kernel launch. PoCL's C code includes this file.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Under the profiler, this symbol of a kernel has a line for each region: its vector width, or why it is
// scalar.
#define CLBOOTSTRAP_REMARKS_SYMBOL "clbootstrap_remarks"

// Chooses the local size for a launch that gives none. It divides the global size in each dimension.
void clbootstrap_choose_local_size(const size_t global[3], size_t most_items, size_t threads,
                                   size_t local[3]);

// The default and the largest sub-group size. A kernel may require any power of two up to the largest.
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
  // How many work-items the last work-group of a non-uniform launch lacks, in each dimension.
  size_t shortfall[3];
  // Where this work-group's local and private memory lie.
  size_t local_start, local_end, private_start, private_end;
  // The worker of sanitizer/runtime/sanitizer.h, if the kernel is checked.
  void* sanitizer;
};

// A property of an image or sampler argument that a kernel's code may be specialised for.
struct clbootstrap_launch_constant {
  unsigned argument;
  // The offset of an int field in the image's descriptor, whose size is `bytes`. Both are 0 for a sampler.
  unsigned offset;
  unsigned bytes;
  int value;
  // If this is set, `value` is only a lower bound.
  int is_lower_bound;
};

#ifdef __cplusplus
}
#endif
