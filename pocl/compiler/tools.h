// Which of the sanitizer, the debugger's support and the profiler the environment asks for. PoCL's C code
// includes this file too.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CLB_CHECK_MEMORY = 1,
  CLB_CHECK_RACES = 2,
  CLB_CHECK_BARRIERS = 4,
  CLB_CHECK_UNINITIALISED = 8,
  // With this flag, two work-items that write the same value count as a race too.
  CLB_CHECK_SAME_WRITES = 16,
};

struct clbootstrap_tools {
  // From POCL_SANITIZE.
  unsigned checks;
  // POCL_DEBUG_KERNELS and POCL_PROFILE_KERNELS.
  bool debug, profile;
};

// Read once, so that the kernel cache's key, the compiler and the driver agree.
const struct clbootstrap_tools* clbootstrap_tools(void);

// Each tool needs a program's debug information.
static inline bool clbootstrap_has_tool(void) {
  const struct clbootstrap_tools* tools = clbootstrap_tools();
  return tools->checks != 0 || tools->debug || tools->profile;
}

#ifdef __cplusplus
}
#endif
