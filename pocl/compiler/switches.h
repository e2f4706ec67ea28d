// POCL_SKIP_PASSES=name,name switches passes off. PoCL's C code includes this file too.
#pragma once

#ifdef __cplusplus
#include <string_view>

namespace clbootstrap {

// `name` is one of those in passes/list.def.
bool is_skipped(std::string_view name);

}  // namespace clbootstrap

extern "C" {
#endif

// Returns the compiler's part of the kernel cache's key: the build's ID, the skipped passes, and the tools
// that are on.
const char* clbootstrap_compiler_key(void);

#ifdef __cplusplus
}
#endif
