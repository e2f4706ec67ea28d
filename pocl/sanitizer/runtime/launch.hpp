// One launch of a checked kernel: the memory that its arguments point to, and what its workers have found.
#pragma once

#include <map>

#include "allocations.hpp"
#include "reports.hpp"

namespace clbootstrap::sanitizer {

// An Object, with the details that only the runtime needs.
struct Memory {
  Object object{};
  // The name for reports, such as "argument 'out'".
  std::string title;
  std::string name;
  enum { kPlain, kNull, kReleased, kLocal } state = kPlain;
  uintptr_t start = 0;
  std::shared_ptr<Allocation> allocation;
  // If it is checked for races: the allocation's shadow cells, and this object's byte offset in the
  // allocation.
  ShadowCell* cells = nullptr;
  uint64_t cell_offset = 0;
};

// The sites of a finding, and its check.
using FindingKey = std::tuple<uint32_t, uint32_t, unsigned>;
using Findings = std::map<FindingKey, Finding>;

class Launch {
 public:
  // Throws std::bad_alloc.
  explicit Launch(const clb_launch_to_check& given);

  // Finds the memory for a pointer of unknown origin. The result's `offset` is that of address 0.
  Memory memory_at(uintptr_t address) const;
  std::array<uint64_t, 3> group_id(uint64_t linear_id) const;
  std::array<uint64_t, 3> size_of_group(const std::array<uint64_t, 3>& id) const;
  Finding::Side side_of(const Accessor& accessor) const;

  // Merges a worker's findings. It keeps the example from the lowest work-group, so that a report is the same
  // on each run.
  void add(const Findings& findings);
  void report_all();

  const std::string kernel;
  const KernelDescription& description;
  LaunchOrder order{};
  // The objects, in the description's order. Each worker adds its own local memory.
  std::vector<Memory> memory;

 private:
  Memory in_allocation(std::shared_ptr<Allocation> allocation, uintptr_t start, size_t size) const;
  Memory of_argument(const clb_checked_argument& argument) const;
  void enable_race_checks(Memory& checked) const;

  const clb_launch_to_check shape_;
  std::vector<std::atomic<uint8_t>> has_fenced_;
  std::mutex mutex_;
  Findings findings_;
};

}  // namespace clbootstrap::sanitizer

struct clb_checked_launch : clbootstrap::sanitizer::Launch {
  using Launch::Launch;
};
