// Loads a kernel's machine code into the process.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Makes the file that the kernel cache keeps, which is a copy of the object file.
bool clb_link_kernel(const char* object, const char* loadable);

// Both return null if the code cannot be loaded. clb_load_object takes an object file's bytes, and prints the
// reason for a failure.
void* clb_load_kernel(const char* path);
void* clb_load_object(const char* object, size_t size);
void* clb_kernel_symbol(void* kernel, const char* name);
void clb_unload_kernel(void* kernel);

#ifdef __cplusplus
}
#endif
