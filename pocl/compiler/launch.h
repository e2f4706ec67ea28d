// What the runtime and the compiler settle between them when a kernel is launched. PoCL's C code includes
// this.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// For a launch that leaves the local size open. Each size divides the global one.
void clbootstrap_choose_local_size(const size_t global[3], size_t most_items, size_t threads,
                                   size_t local[3]);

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
