// PoCL compiles through files in its kernel cache, so it needs a folder that takes them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Leaves `path` if files can be written there. Otherwise, or if it is empty, replaces it with a folder of
// this user's alone among the temporary files. False if there is none either.
bool clb_choose_cache_folder(char* path, size_t capacity);

#ifdef __cplusplus
}
#endif
