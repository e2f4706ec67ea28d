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

// Call this once the folder is chosen. It writes nothing.
void clb_cache_start(const char* folder);

// Protects the entry from eviction, and releases the entry that this program held for this device. Call it
// before the folder is made, or the folder could be evicted just after PoCL has seen it.
void clb_cache_hold(const void* program, unsigned device, const char* entry);

// Counts what the entry has gained, and evicts others if the cache is now over its limit.
void clb_cache_update(const char* entry);

// Ends all holds of the program.
void clb_cache_release(const void* program);

#ifdef __cplusplus
}
#endif
