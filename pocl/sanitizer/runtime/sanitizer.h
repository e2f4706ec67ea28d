// The driver's interface to the sanitizer's runtime. All functions are thread-safe, but each
// clb_checked_worker belongs to one thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Call this once, before the rest. From then on a finding makes the process's exit status non-zero.
void clb_sanitizer_start(void);

// An allocation is the memory of a buffer, an SVM block or a program's variables. `owner` is its key. Adding
// it again does nothing.
typedef enum { CLB_ALLOCATION_BUFFER, CLB_ALLOCATION_SVM, CLB_ALLOCATION_VARIABLES } clb_allocation_kind;
void clb_add_allocation(const void* owner, clb_allocation_kind kind, void* start, size_t size,
                        bool is_written, bool is_read_only);
void clb_remove_allocation(const void* owner);
// Quarantines a freed SVM block, so that a use after free is caught. Returns a block that may really be freed
// now, or null.
void* clb_quarantine_allocation(void* start);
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
  // For a buffer, the key of its allocation.
  const void* owner;
  void* start;
  size_t size;
  bool is_read_only;
} clb_checked_argument;

typedef struct {
  const char* kernel;
  // The description that the compiler embedded in the kernel's object file.
  const char* description;
  const clb_checked_argument* arguments;
  size_t argument_count;
  // `shortfall` is how many work-items the last work-group lacks in each dimension.
  size_t local_size[3], shortfall[3], groups[3], offset[3];
} clb_launch_to_check;

typedef struct clb_checked_launch clb_checked_launch;
typedef struct clb_checked_worker clb_checked_worker;

// Returns null if there is no memory for the checks.
clb_checked_launch* clb_begin_checked_launch(const clb_launch_to_check* launch);
// The kernel receives the result in clbootstrap_launch::sanitizer.
clb_checked_worker* clb_begin_checked_worker(clb_checked_launch* launch);
void clb_begin_checked_group(clb_checked_worker* worker, size_t linear_id);
void clb_end_checked_worker(clb_checked_worker* worker);
// Prints what was found.
void clb_end_checked_launch(clb_checked_launch* launch);

#ifdef __cplusplus
}
#endif
