// One launch of a checked kernel: the memory that its arguments point to, and what its workers have found.
#pragma once

#include <map>

#include "blocks.hpp"
#include "reports.hpp"

namespace clbootstrap::sanitizer {

// An Object with all else that is known of it.
struct Memory {
  Object object{};
  // Such as "argument 'out'".
  std::string title;
  std::string name;
  enum { kPlain, kNull, kReleased, kLocal } state = kPlain;
  uintptr_t start = 0;
  std::shared_ptr<Block> block;
  // If it is watched, and the offset of its start among them.
  Cell* cells = nullptr;
  uint64_t cell_offset = 0;
};

// The sites of a finding, and its check.
using FindingKey = std::tuple<uint32_t, uint32_t, unsigned>;
using Findings = std::map<FindingKey, Finding>;

class Launch {
 public:
  // Throws std::bad_alloc.
  explicit Launch(const clb_launch_to_check& given);

  // For a pointer of unknown origin. Its `offset` is that of address 0.
  Memory memory_at(uintptr_t address) const;
  std::array<uint64_t, 3> group_id(uint64_t linear_id) const;
  std::array<uint64_t, 3> size_of_group(const std::array<uint64_t, 3>& id) const;
  Finding::Side side_of(const Visitor& visitor) const;

  // It keeps the example with the lowest work-item, so that a report is the same on each run.
  void add(const Findings& findings);
  void report_all();

  const std::string kernel;
  const KernelDescription& description;
  LaunchOrder order{};
  // In the description's order. Each worker has its own local memory.
  std::vector<Memory> memory;

 private:
  Memory in_block(std::shared_ptr<Block> block, uintptr_t start, size_t size) const;
  Memory of_argument(const clb_checked_argument& argument) const;
  void watch(Memory& watched) const;

  const clb_launch_to_check shape_;
  std::vector<std::atomic<uint8_t>> has_fenced_;
  std::mutex mutex_;
  Findings findings_;
};

}  // namespace clbootstrap::sanitizer

struct clb_checked_launch : clbootstrap::sanitizer::Launch {
  using Launch::Launch;
};
