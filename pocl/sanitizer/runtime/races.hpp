// The race detector. It finds two unordered accesses to the same byte. Every four bytes of memory have a
// shadow cell that records the latest write and up to two reads, so a race is found whichever side ran first.
//
// Only a barrier orders two work-items of a group, and nothing orders two groups. There is one coarse
// exception, which may hide a race but reports no false one: a group that has used an atomic's result counts
// as ordered after every group that has run a fence.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "../interface.hpp"

namespace clbootstrap::sanitizer {

constexpr uint64_t kCellBytes = 4;
// A cell has 12 bits for a site. Sites from this number up are recorded as unknown.
constexpr uint32_t kUnknownSite = 4095;

struct ShadowCell {
  // Groups are numbered from 1 across all launches, so nothing has to be cleared between them.
  struct Write {
    uint64_t group : 32, time : 16, hash : 10, bytes : 4, is_atomic : 1, is_comparison : 1;
  } write;
  struct Read {
    uint64_t group : 32, time : 16, bytes : 4, item : 12;
  } read;
  struct Rest {
    uint64_t write_item : 12, write_site : 12, read_site : 12, other_item : 12, other_site : 12;
    uint64_t has_other : 1, is_volatile : 1, unused : 1, is_locked : 1;
  } rest;
};
static_assert(sizeof(ShadowCell) == 6 * kCellBytes);

// One side of a race.
struct Accessor {
  uint32_t site, item, group;
};

// What a launch's workers share.
struct LaunchOrder {
  uint32_t first_group, groups, sub_group_size;
  bool reports_same_writes;
  // For each group, whether it has run a fence.
  std::atomic<uint8_t>* has_fenced;
};

// Each worker has its own.
class RaceFinder {
 public:
  explicit RaceFinder(const LaunchOrder& launch) : launch_(launch) {}

  void begin_group(uint32_t linear_id, uint32_t items) {
    group_ = launch_.first_group + linear_id;
    has_acquired_ = false;
    for (Clock& clock : clocks_) {
      clock.now = clock.group_barrier = 0;
      clock.sub_group_barriers.assign(items / launch_.sub_group_size + 1, 0);
    }
  }

  uint32_t group() const { return group_; }
  void note_fence() const {
    launch_.has_fenced[group_ - launch_.first_group].store(1, std::memory_order_release);
  }
  void note_acquire() { has_acquired_ = true; }

  // Call this when the first work-item has passed a barrier. Returns whether the cells of local memory must
  // be cleared, because their clock wrapped.
  bool note_barrier(uint32_t fences, const uint32_t* sub_group) {
    bool has_wrapped = false;
    for (const bool is_global : {false, true}) {
      Clock& clock = clocks_[is_global ? 1 : 0];
      if ((fences & (is_global ? kGlobalFence : kLocalFence)) == 0 || clock.now == kLastTime) continue;
      if (++clock.now == kLastTime && !is_global) {
        has_wrapped = true;
        clock = {0, 0, std::vector<uint32_t>(clock.sub_group_barriers.size())};
      }
      (sub_group != nullptr ? clock.sub_group_barriers[*sub_group] : clock.group_barrier) = clock.now;
    }
    return has_wrapped;
  }

  // The fast path for the usual access to a tile of local memory: a plain read of whole cells that were
  // written before the last barrier, and have been read since. That cannot race. For any other access this
  // returns false, and the caller must call check_access().
  bool note_repeated_local_read(ShadowCell* cells, uint64_t offset, uint64_t size, uint32_t site,
                                uint32_t item) {
    if (has_acquired_ || (offset | size) % kCellBytes != 0) return false;
    const Clock& clock = clocks_[0];
    for (ShadowCell *cell = cells + offset / kCellBytes, *end = cell + size / kCellBytes; cell != end;
         ++cell) {
      if (cell->read.group != group_ || cell->read.time != clock.now || cell->read.bytes != kAllBytes ||
          cell->rest.is_volatile || (cell->write.group == group_ && cell->write.time >= clock.group_barrier))
        return false;
      if (cell->read.item == item) continue;
      cell->rest.other_item = item;
      cell->rest.other_site = std::min(site, kUnknownSite);
      cell->rest.has_other = 1;
    }
    return true;
  }

  // Calls `report` with the other side of each race, and the offset of its cell.
  template <bool kIsGlobal, typename Report>
  void check_access(ShadowCell* cells, uint64_t offset, uint64_t size, SiteKind kind, uint32_t site,
                    uint32_t item, uint32_t value, Report report) {
    const Access access{kind, std::min(site, kUnknownSite), item, clocks_[kIsGlobal ? 1 : 0].now,
                        value * 0x9E3779B1U >> 22U};
    for (const uint64_t end = offset + size; offset < end;) {
      const uint64_t count = std::min(kCellBytes - offset % kCellBytes, end - offset);
      const auto bytes = static_cast<uint32_t>(((1U << count) - 1) << offset % kCellBytes);
      ShadowCell& cell = cells[offset / kCellBytes];
      ShadowCell::Rest rest = kIsGlobal ? lock(cell) : cell.rest;
      Accessor other{};
      const bool races = kind < SiteKind::kWrite ? read<kIsGlobal>(cell, rest, access, bytes, other)
                                                 : write<kIsGlobal>(cell, rest, access, bytes, other);
      __atomic_store(&cell.rest, &rest, __ATOMIC_RELEASE);
      if (races) return report(other, offset);
      offset += count;
    }
  }

 private:
  static constexpr uint32_t kLocalFence = 1, kGlobalFence = 2, kLastTime = UINT16_MAX;
  static constexpr uint32_t kAllBytes = (1U << kCellBytes) - 1;

  // A logical clock for one address space. It ticks at each barrier that fences that space, and records the
  // times of the latest barriers.
  struct Clock {
    uint32_t now = 0, group_barrier = 0;
    std::vector<uint32_t> sub_group_barriers;
  };
  struct Access {
    SiteKind kind;
    uint32_t site, item, time, hash;
  };

  static ShadowCell::Rest lock(ShadowCell& cell) {
    ShadowCell::Rest locked{};
    locked.is_locked = 1;
    for (ShadowCell::Rest before{};;) {
      __atomic_exchange(&cell.rest, &locked, &before, __ATOMIC_ACQUIRE);
      if (!before.is_locked) return before;
    }
  }

  template <bool kIsGlobal>
  bool is_unordered(uint32_t group, uint32_t time, uint32_t item, const Access& access) const {
    if (group == group_) {
      const Clock& clock = clocks_[kIsGlobal ? 1 : 0];
      if (item == access.item || time < clock.group_barrier || time == kLastTime) return false;
      const uint32_t sub_group = item / launch_.sub_group_size;
      if (time < clock.sub_group_barriers[sub_group] && sub_group == access.item / launch_.sub_group_size)
        return false;
    } else if (!kIsGlobal || group - launch_.first_group >= launch_.groups) {
      return false;
    }
    return !has_acquired_ ||
           launch_.has_fenced[group - launch_.first_group].load(std::memory_order_acquire) == 0;
  }

  template <bool kIsGlobal>
  bool has_unordered_write(const ShadowCell& cell, ShadowCell::Rest rest, const Access& access,
                           uint32_t bytes, Accessor& writer) const {
    writer = {static_cast<uint32_t>(rest.write_site), static_cast<uint32_t>(rest.write_item),
              static_cast<uint32_t>(cell.write.group)};
    return (cell.write.bytes & bytes) != 0 &&
           is_unordered<kIsGlobal>(cell.write.group, cell.write.time, rest.write_item, access);
  }

  template <bool kIsGlobal>
  bool read(ShadowCell& cell, ShadowCell::Rest& rest, const Access& access, uint32_t bytes,
            Accessor& other) const {
    // A loop that updates with compare-and-exchange starts from a plain read.
    const bool races =
        has_unordered_write<kIsGlobal>(cell, rest, access, bytes, other) &&
        !(cell.write.is_atomic && (access.kind != SiteKind::kRead || cell.write.is_comparison));
    if ((cell.read.bytes & bytes) == 0 ||
        !is_unordered<kIsGlobal>(cell.read.group, cell.read.time, cell.read.item, access)) {
      const bool is_again =
          cell.read.group == group_ && cell.read.time == access.time && cell.read.item == access.item;
      if (is_again && (bytes & ~cell.read.bytes) == 0) return races;
      cell.read = {group_, access.time, bytes, access.item};
      rest.read_site = access.site;
      rest.is_volatile = access.kind != SiteKind::kRead;
      rest.has_other = 0;
    } else if (cell.read.group == group_ && cell.read.bytes == bytes &&
               rest.is_volatile == (access.kind != SiteKind::kRead)) {
      // Whichever of the two writes next, the other races with it.
      rest.other_item = access.item;
      rest.other_site = access.site;
      rest.has_other = 1;
    }
    return races;
  }

  template <bool kIsGlobal>
  bool has_unordered_read(const ShadowCell& cell, ShadowCell::Rest rest, const Access& access, uint32_t bytes,
                          Accessor& reader) const {
    const bool is_synchronising =
        access.kind == SiteKind::kAtomicCompare || (access.kind != SiteKind::kWrite && rest.is_volatile);
    if ((cell.read.bytes & bytes) == 0 || is_synchronising) return false;
    reader = {static_cast<uint32_t>(rest.read_site), static_cast<uint32_t>(cell.read.item),
              static_cast<uint32_t>(cell.read.group)};
    if (is_unordered<kIsGlobal>(reader.group, cell.read.time, reader.item, access)) return true;
    reader = {static_cast<uint32_t>(rest.other_site), static_cast<uint32_t>(rest.other_item), reader.group};
    return rest.has_other && is_unordered<kIsGlobal>(reader.group, cell.read.time, reader.item, access);
  }

  template <bool kIsGlobal>
  bool write(ShadowCell& cell, ShadowCell::Rest& rest, const Access& access, uint32_t bytes,
             Accessor& other) const {
    const bool is_atomic = access.kind != SiteKind::kWrite;
    bool races = has_unordered_write<kIsGlobal>(cell, rest, access, bytes, other);
    // The cell keeps the earlier atomic write, so that a later plain access by this work-item is seen to race
    // with it.
    if (races && is_atomic && cell.write.is_atomic)
      return has_unordered_read<kIsGlobal>(cell, rest, access, bytes, other);
    if (races)
      races =
          is_atomic || cell.write.is_atomic || cell.write.hash != access.hash || launch_.reports_same_writes;
    else
      races = has_unordered_read<kIsGlobal>(cell, rest, access, bytes, other);
    cell.write = {group_, access.time, access.hash,
                  bytes,  is_atomic,   access.kind == SiteKind::kAtomicCompare};
    rest.write_item = access.item;
    rest.write_site = access.site;
    return races;
  }

  const LaunchOrder launch_;
  uint32_t group_ = 0;
  bool has_acquired_ = false;
  // Index 0 is for local memory, and 1 for global memory.
  std::array<Clock, 2> clocks_;
};

}  // namespace clbootstrap::sanitizer
