// Brings a kernel's machine code into the process.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Makes the file that the kernel cache keeps.
bool clb_link_kernel(const char* object, const char* loadable);

// Both return null if it cannot be loaded. The second takes an object file's bytes, and prints why not.
void* clb_load_kernel(const char* path);
void* clb_load_object(const char* object, size_t size);
void* clb_kernel_symbol(void* kernel, const char* name);
void clb_unload_kernel(void* kernel);

#ifdef __cplusplus
}
#endif
