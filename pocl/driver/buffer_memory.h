// Allocates the memory of buffers and images. A page fault takes longer than most kernels spend on the page,
// and array libraries make a new buffer for each result. So buffers that are accessed throughout get huge
// pages, and the last few freed mappings are reused.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns null if there is no memory. The alignment must be a power of two, up to 32 KiB.
void* clb_allocate_buffer(size_t alignment, size_t size);
// For these two, `size` must be the size that the buffer was allocated with.
void clb_expect_dense_use(void* memory, size_t size);
void clb_free_buffer(void* memory, size_t size);

#ifdef __cplusplus
}
#endif
