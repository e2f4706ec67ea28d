/* Clang compiles to_global, to_local and to_private to calls of these. A pointer carries no address space, so its
   address decides. */

#include "launch_variables.h"

static bool
is_local (size_t address)
{
  return address >= _launch_local_start && address < _launch_local_end;
}

static bool
is_private (size_t address)
{
  return address >= _launch_private_start && address < _launch_private_end;
}

void *as_global (void *pointer) __asm__ ("__to_global");
void *as_local (void *pointer) __asm__ ("__to_local");
void *as_private (void *pointer) __asm__ ("__to_private");

void *as_global (void *pointer) { return is_local ((size_t)pointer) || is_private ((size_t)pointer) ? NULL : pointer; }
void *as_local (void *pointer) { return is_local ((size_t)pointer) ? pointer : NULL; }
void *as_private (void *pointer) { return is_private ((size_t)pointer) ? pointer : NULL; }
