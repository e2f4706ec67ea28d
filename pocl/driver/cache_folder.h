// Chooses the kernel cache's folder. It must be writable, because PoCL compiles through files there.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Leaves `path` unchanged if files can be written there. If not, or if it is empty, replaces it with a
// temporary folder that only this user can write to. Returns false if there is no such folder either.
bool clb_choose_cache_folder(char* path, size_t capacity);

#ifdef __cplusplus
}
#endif
