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

// For the kernel cache's key: which build this is, what it skips, and which tools are on.
const char* clbootstrap_compiler_key(void);

#ifdef __cplusplus
}
#endif
