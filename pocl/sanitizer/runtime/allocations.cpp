#include "allocations.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <unordered_map>

#include "../../compiler/tools.h"

namespace clbootstrap::sanitizer {
namespace {

constexpr size_t kQuarantineLength = 4096;

struct Registry {
  std::mutex mutex;
  std::unordered_map<const void*, std::shared_ptr<Allocation>> by_owner;
  // This is a multimap because several buffers may use the same host memory.
  std::multimap<uintptr_t, std::shared_ptr<Allocation>> by_start;
  std::deque<void*> quarantine;
};

Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

}  // namespace

Allocation::Allocation(clb_allocation_kind kind, void* start, size_t size, bool is_written, bool is_read_only)
    : kind(kind),
      start(reinterpret_cast<uintptr_t>(start)),
      size(size),
      is_read_only(is_read_only),
      first_unwritten_(is_written || (clbootstrap_tools()->checks & CLB_CHECK_UNINITIALISED) == 0 ? size
                                                                                                  : 0) {}

uint8_t* Allocation::shadow() {
  const std::lock_guard guard(mutex_);
  if (first_unwritten_ == size) return nullptr;
  if (!shadow_)
    std::memset(shadow_.emplace(size).data() + first_unwritten_, UINT8_MAX, size - first_unwritten_);
  uint8_t* bytes = shadow_->data();
  constexpr size_t kStep = 256;
  static constexpr uint8_t kWritten[kStep] = {};
  while (first_unwritten_ + kStep <= size && std::memcmp(bytes + first_unwritten_, kWritten, kStep) == 0)
    first_unwritten_ += kStep;
  while (first_unwritten_ < size && bytes[first_unwritten_] == 0) ++first_unwritten_;
  if (first_unwritten_ < size) return bytes;
  // The pages are released but stay mapped, because a launch may still be using them.
  shadow_->clear();
  return nullptr;
}

ShadowCell* Allocation::cells(uint32_t first_group) {
  const std::lock_guard guard(mutex_);
  if (!cells_) cells_.emplace(size / kCellBytes + 1).expect_dense_use();
  // The numbers have wrapped around.
  if (first_group < latest_group_ && latest_group_ - first_group > UINT32_MAX / 2) cells_->clear();
  latest_group_ = first_group;
  return cells_->data();
}

void Allocation::note_write(size_t offset, size_t bytes) {
  if (offset >= size) return;
  bytes = std::min(bytes, size - offset);
  {
    const std::lock_guard guard(mutex_);
    if (!shadow_ && offset <= first_unwritten_) {
      first_unwritten_ = std::max(first_unwritten_, offset + bytes);
      return;
    }
  }
  try {
    if (uint8_t* all = shadow()) std::memset(all + offset, 0, bytes);
  } catch (const std::bad_alloc&) {
    // A launch that uses the block will say so.
  }
}

std::shared_ptr<Allocation> allocation_of(const void* owner) {
  const std::lock_guard guard(registry().mutex);
  const auto found = registry().by_owner.find(owner);
  return found != registry().by_owner.end() ? found->second : nullptr;
}

std::shared_ptr<Allocation> allocation_at(uintptr_t address) {
  const std::lock_guard guard(registry().mutex);
  const auto& allocations = registry().by_start;
  auto found = allocations.upper_bound(address);
  const auto reaches = [&](auto entry) { return address - entry->first <= entry->second->size; };
  if (found == allocations.begin() || !reaches(--found)) return nullptr;
  return found != allocations.begin() && reaches(std::prev(found)) ? nullptr : found->second;
}

}  // namespace clbootstrap::sanitizer

namespace sanitizer = clbootstrap::sanitizer;

void clb_add_allocation(const void* owner, clb_allocation_kind kind, void* start, size_t size,
                        bool is_written, bool is_read_only) {
  auto& registry = sanitizer::registry();
  const std::lock_guard guard(registry.mutex);
  auto& allocation = registry.by_owner[owner];
  if (allocation != nullptr) return;
  allocation = std::make_shared<sanitizer::Allocation>(kind, start, size, is_written, is_read_only);
  registry.by_start.emplace(allocation->start, allocation);
}

void clb_remove_allocation(const void* owner) {
  auto& registry = sanitizer::registry();
  const std::lock_guard guard(registry.mutex);
  const auto entry = registry.by_owner.extract(owner);
  if (!entry) return;
  auto same_start = registry.by_start.lower_bound(entry.mapped()->start);
  while (same_start->second != entry.mapped()) ++same_start;
  registry.by_start.erase(same_start);
}

void* clb_quarantine_allocation(void* start) {
  const auto allocation = sanitizer::allocation_of(start);
  if (allocation == nullptr) return start;
  if (allocation->is_released.exchange(true)) return nullptr;
  const auto page = static_cast<size_t>(getpagesize());
  if (const size_t lead = -allocation->start % page; allocation->size >= lead + page)
    madvise(static_cast<char*>(start) + lead, (allocation->size - lead) / page * page, MADV_DONTNEED);
  auto& registry = sanitizer::registry();
  std::unique_lock guard(registry.mutex);
  registry.quarantine.push_back(start);
  if (registry.quarantine.size() <= sanitizer::kQuarantineLength) return nullptr;
  void* oldest = registry.quarantine.front();
  registry.quarantine.pop_front();
  guard.unlock();
  clb_remove_allocation(oldest);
  return oldest;
}

void clb_note_write(const void* owner, size_t offset, size_t size) {
  if (const auto allocation = sanitizer::allocation_of(owner)) allocation->note_write(offset, size);
}

void clb_note_copy(const void* to, size_t to_offset, const void* from, size_t from_offset, size_t size) {
  const auto source = sanitizer::allocation_of(from);
  const auto target = sanitizer::allocation_of(to);
  if (source == nullptr || target == nullptr) return clb_note_write(to, to_offset, size);
  try {
    const uint8_t* unwritten = source->shadow();
    if (unwritten == nullptr) return target->note_write(to_offset, size);
    if (uint8_t* shadow = target->shadow()) std::memmove(shadow + to_offset, unwritten + from_offset, size);
  } catch (const std::bad_alloc&) {
    // A launch that uses the block will say so.
  }
}
