// What a checked kernel and the sanitizer's run-time part agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clbootstrap::sanitizer {

// The memory that a pointer came from. An access is good if it lies within `size` bytes of the start.
struct Object {
  // Where the argument or the pointer that was looked up points to.
  uint64_t offset;
  uint64_t size;
  // 0 if it is read-only.
  uint64_t writable_size;
  // A set bit for each bit that was never written. Null if there is none.
  uint8_t* shadow;
  // Its place in Context::objects. The description's objects come first, in their order.
  uint32_t number;
  // Whether its accesses are to be checked for races.
  uint32_t is_watched;
  uint32_t is_global;
};

// One worker's part of a launch. A `site` is a number in the description, and an `item` a linear local ID.
struct Context {
  Object* objects;
  void (*bad_access)(Context*, uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size);
  // `value` is a hash of what is written.
  void (*access)(Context*, uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size,
                 uint32_t value);
  // The same after a copy, whose value it reads itself.
  void (*copied)(Context*, uint32_t site, uint32_t item, uint32_t object, uint64_t offset, uint64_t size);
  void (*uninitialised)(Context*, uint32_t site, uint32_t item, uint32_t object);
  // After a barrier or a collective, and at the kernel's end.
  void (*passed)(Context*, uint32_t site, uint32_t item, uint32_t fences);
  void (*fence)(Context*);
  // Says where a `local` object lies.
  void (*place)(Context*, uint32_t object, uint64_t address);
  // For a pointer that was loaded from memory, or made of an integer. Its `offset` is that of address 0.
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
  // The uses of an uninitialised value.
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
