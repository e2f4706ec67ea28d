// Runs a work-group on a stack that holds its private memory. For PoCL's C code.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The private memory of one work-group, by the estimate that is checked when a kernel is enqueued.
#define CLBOOTSTRAP_PRIVATE_LIMIT ((size_t)256 << 20)
// By the exact figure, known once it is compiled. LLVM's code is wrong for a frame of twice this.
#define CLBOOTSTRAP_STACK_LIMIT ((size_t)1 << 30)
// A kernel's library holds two uint64_t of this name: bytes for each work-group, and for each work-item.
#define CLBOOTSTRAP_STACK_SYMBOL "clbootstrap_stack_bytes"

#ifdef __cplusplus
extern "C" {
#endif

// Of this thread. 0 if the caller runs on a stack of its own making, as a coroutine does.
size_t clbootstrap_stack_left(void);

// How far below its own frame `work` may take the stack for its own.
size_t clbootstrap_stack_reach(size_t need);

// Calls work(first, second) on this thread, with `need` bytes of stack to spare. False if they cannot be had.
bool clbootstrap_call_with_stack(size_t need, void (*work)(void*, void*), void* first, void* second);

#ifdef __cplusplus
}
#endif
