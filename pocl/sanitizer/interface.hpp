// The interface between an instrumented kernel and the sanitizer's runtime.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clbootstrap::sanitizer {

// The memory object that a pointer was derived from. An access is in bounds if it lies within `size` bytes of
// the start.
struct Object {
  // The offset in the object of the kernel argument, or of the pointer that was looked up.
  uint64_t offset;
  uint64_t size;
  // 0 if it is read-only.
  uint64_t writable_size;
  // Shadow memory, with a bit set for each uninitialised bit. Null if the object has none.
  uint8_t* shadow;
  // Its index in Context::objects. The objects of the kernel's description come first, in their order.
  uint32_t number;
  // Whether its accesses are to be checked for races.
  uint32_t checks_races;
  uint32_t is_global;
};

// One worker's state for a launch. `site` is an index into the description's sites, and `item` is a linear
// local ID.
struct Context {
  Object* objects;
  void (*bad_access)(Context*, uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size);
  // Checks an access for races. `value` is a hash of what is written.
  void (*access)(Context*, uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size,
                 uint32_t value);
  // Does the same after a memcpy or memset, and computes the hash from memory.
  void (*copied)(Context*, uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size);
  void (*uninitialised)(Context*, uint32_t site, uint32_t item, uint32_t object);
  // The kernel calls this after a barrier or a collective, and at its end.
  void (*after_barrier)(Context*, uint32_t site, uint32_t item, uint32_t fences);
  void (*fence)(Context*);
  // Reports the address of a `local` object.
  void (*local_address)(Context*, uint32_t object, uint64_t address);
  // Finds the object of a pointer that was loaded from memory or cast from an integer. The result's `offset`
  // is that of address 0, so the caller adds the address.
  Object* (*look_up)(Context*, uint64_t address);
};

// The kernel's library has a JSON text under this name:
//   {"objects": [[KIND, NAME, SIZE, IS_WRITTEN]...], "sites": [[KIND, FILE, LINE, COLUMN, TEXT]...],
//    "sub_group_size": NUMBER, "writes_anywhere": BOOL}
// The first objects are the kernel's arguments.
constexpr char kDescriptionSymbol[] = "clbootstrap_checks";

enum class ObjectKind { kArgument, kLocal, kPrivate, kConstant };

enum class SiteKind {
  kRead,
  // These two may be meant to see another work-item's atomic write.
  kVolatileRead,
  kAtomicRead,
  kWrite,
  kAtomicWrite,
  // Its result is used, so it may acquire what another work-item released.
  kAtomicUpdate,
  kAtomicCompare,
  // These three are uses of an uninitialised value.
  kBranch,
  kAddress,
  kResult,
  kBarrier,
  kCollective,
  kSubGroupBarrier,
  kSubGroupCollective,
  kEnd,
};

}  // namespace clbootstrap::sanitizer
