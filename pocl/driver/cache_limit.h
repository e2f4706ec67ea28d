// Keeps PoCL's kernel cache within a size limit, by evicting the least recently used programs.
//
// The limit is POCL_CACHE_MAX_SIZE: bytes, or a number with K, M or G; 0 means none. The default is 1 GiB, or
// a tenth of the file system if that is less. Programs in use are never evicted, so they can exceed it. Nor
// are those of other PoCL builds that share the folder, since they do not say what they use.
//
// An `entry` is a program's folder relative to the cache, which is program->build_hash[device_i]. All
// functions are thread-safe, work after fork(), and cannot fail: on an error the cache only stays larger.
// None belongs on the path of a launch whose kernel is already compiled.
//
// `clbootstrap gc` follows the same protocol on disk:
// - CACHE/clbootstrap-UID.lock holds the cache's size. A process that uses an entry has a shared lock on its
//   byte 2 + FNV-1a-32(entry) % 2^30. Whoever evicts takes that byte exclusively, and renames the entry to
//   ENTRY.evicted before deleting it.
// - ENTRY/clbootstrap.size marks an entry whose users take that lock. Its time is that of the last use.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Call at the end of pocl_cache_init_topdir(), with cache_topdir. It writes nothing.
void clb_cache_start(const char* folder);

// Protects the entry from eviction, in place of the one that this program had for this device.
// Call in pocl_cache_create_program_cachedir(), in all three branches, once build_hash[device_i] is set. In
// the first two that must be BEFORE pocl_mkdir_p(), or the folder could go just after PoCL has seen it.
void clb_cache_hold(const void* program, unsigned device, const char* entry);

// Counts what the entry has gained, and evicts others if the cache is now over its limit. Call
// - in pocl_cache_update_program_last_access(), before its test of use_kernel_cache, and
// - in llvm_codegen() of lib/CL/devices/common.c, after the kernel's file is renamed into place.
void clb_cache_update(const char* entry);

// Ends all holds of the program. Call first in pocl_cache_cleanup_cachedir(), before its test of
// use_kernel_cache, and on the error path of create_program_skeleton(), which frees the program itself.
void clb_cache_release(const void* program);

#ifdef __cplusplus
}
#endif
