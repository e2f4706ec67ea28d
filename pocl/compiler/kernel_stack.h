// Runs a work-group on a stack that holds its private memory. For PoCL's C code.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The limit on one work-group's private memory. An estimate is checked against it when a kernel is enqueued.
#define CLBOOTSTRAP_PRIVATE_LIMIT ((size_t)256 << 20)
// The limit on the exact figure, which is known once the kernel is compiled. LLVM miscompiles a frame of
// twice this size.
#define CLBOOTSTRAP_STACK_LIMIT ((size_t)1 << 30)
// A kernel's object file has two uint64_t under this name: the stack bytes per work-group, and per work-item.
#define CLBOOTSTRAP_STACK_SYMBOL "clbootstrap_stack_bytes"

#ifdef __cplusplus
extern "C" {
#endif

// Returns the free bytes of this thread's stack, or 0 if the caller runs on another stack, as a coroutine
// does.
size_t clbootstrap_stack_left(void);

// Returns how far below its own frame `work` may assume that addresses are on its stack.
size_t clbootstrap_stack_extent(size_t need);

// Calls work(first, second) on this thread, with `need` bytes of free stack. Returns false if no such stack
// can be mapped.
bool clbootstrap_call_with_stack(size_t need, void (*work)(void*, void*), void* first, void* second);

#ifdef __cplusplus
}
#endif
