// The sanitizer's run-time part, as the driver calls it. All functions are thread-safe, but a worker's are
// for one thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Once, before the rest. From then on a finding makes the process's exit status non-zero.
void clb_sanitizer_start(void);

// A block is the memory of a buffer or of an SVM allocation. `owner` is what it is known by. Adding it again
// does nothing.
typedef enum { CLB_BLOCK_BUFFER, CLB_BLOCK_SVM, CLB_BLOCK_VARIABLES } clb_block_kind;
void clb_add_block(const void* owner, clb_block_kind kind, void* start, size_t size, bool is_written,
                   bool is_read_only);
void clb_remove_block(const void* owner);
// An SVM block stays unused for a while, so that an access to it is noticed. Returns one that may be freed
// now, or null.
void* clb_retire_block(void* start);
void clb_note_write(const void* owner, size_t offset, size_t size);
void clb_note_copy(const void* to, size_t to_offset, const void* from, size_t from_offset, size_t size);

typedef struct {
  enum {
    CLB_ARGUMENT_OTHER,
    CLB_ARGUMENT_BUFFER,
    CLB_ARGUMENT_RELEASED,
    CLB_ARGUMENT_POINTER,
    CLB_ARGUMENT_LOCAL
  } kind;
  // Of a buffer's block.
  const void* owner;
  void* start;
  size_t size;
  bool is_read_only;
} clb_checked_argument;

typedef struct {
  const char* kernel;
  // What the compiler wrote into the kernel's library.
  const char* description;
  const clb_checked_argument* arguments;
  size_t argument_count;
  // Those of the launch: the last work-groups may lack some work-items.
  size_t local_size[3], shortfall[3], groups[3], offset[3];
} clb_launch_to_check;

typedef struct clb_checked_launch clb_checked_launch;
typedef struct clb_checked_worker clb_checked_worker;

// Null if there is no memory for the checks.
clb_checked_launch* clb_begin_checked_launch(const clb_launch_to_check* launch);
// The kernel gets the worker as its `sanitizer`.
clb_checked_worker* clb_begin_checked_worker(clb_checked_launch* launch);
void clb_begin_checked_group(clb_checked_worker* worker, size_t linear_id);
void clb_end_checked_worker(clb_checked_worker* worker);
// Prints what was found.
void clb_end_checked_launch(clb_checked_launch* launch);

#ifdef __cplusplus
}
#endif
