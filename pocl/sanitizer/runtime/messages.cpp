#include "messages.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace clbootstrap::sanitizer {

std::string access_named(SiteKind kind) {
  if (kind < SiteKind::kWrite) return kind == SiteKind::kAtomicRead ? "atomic read" : "read";
  return kind == SiteKind::kWrite ? "write" : "atomic write";
}

std::string bad_access_message(const Memory& memory, SiteKind kind, uint64_t offset, uint64_t size) {
  const std::string access =
      llvm::formatv("{0} of {1} byte{2}", access_named(kind), size, size == 1 ? "" : "s");
  if (memory.state == Memory::kNull)
    return access + " through a null pointer" + (memory.name.empty() ? "" : ", " + memory.title);
  if (memory.state == Memory::kReleased)
    return access + (kind < SiteKind::kWrite ? " from " : " to ") + memory.title +
           ", which has been released";
  const auto distance = static_cast<int64_t>(offset);
  if (distance >= 0 && offset + size <= memory.object.size)
    return llvm::formatv("{0} to {1}, which is read-only (offset {2})", access, memory.title, offset);
  return llvm::formatv("{0} {1} of {2} (offset {3}, size {4})", access,
                       distance < 0 ? "before the start" : "past the end", memory.title, distance,
                       memory.object.size);
}

std::string race_message(const Memory& memory, SiteKind kind, uint64_t offset, bool is_between_groups) {
  return llvm::formatv("{0} races with {1} on {2} (offset {3})", access_named(kind),
                       is_between_groups ? "another work-group" : "another work-item", memory.title, offset);
}

std::string uninitialised_message(const Memory& memory, SiteKind use) {
  const char* effect = use == SiteKind::kBranch    ? "decides a branch"
                       : use == SiteKind::kAddress ? "decides an address"
                                                   : "is stored as a result";
  return llvm::formatv("uninitialised value from {0} {1}", memory.title, effect);
}

std::string divergent_barrier_message(SiteKind kind) {
  const bool is_barrier = kind == SiteKind::kBarrier || kind == SiteKind::kSubGroupBarrier;
  return llvm::formatv("{0} reached by only some work-items of the {1}",
                       is_barrier ? "barrier" : "collective function",
                       kind < SiteKind::kSubGroupBarrier ? "work-group" : "sub-group");
}

}  // namespace clbootstrap::sanitizer
