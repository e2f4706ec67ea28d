// The memory of buffers and images. Touching a new page takes longer than most kernels spend on it, and
// array libraries make a new buffer for each result. So dense buffers ask for huge pages, and the memory of
// the last few is kept for the next.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Null if there is no room. The alignment is a power of two, up to 32 KiB.
void* clb_allocate_buffer(size_t alignment, size_t size);
// Both with the size that it was allocated with.
void clb_expect_dense_use(void* memory, size_t size);
void clb_free_buffer(void* memory, size_t size);

#ifdef __cplusplus
}
#endif
