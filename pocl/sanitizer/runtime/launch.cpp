#include "launch.hpp"

#include <algorithm>

#include "../../compiler/tools.h"

namespace clbootstrap::sanitizer {
namespace {

// Linux maps nothing below this.
constexpr uintptr_t kLowestAddress = 65536;

bool finds_races() {
  return (clbootstrap_tools()->checks & CLB_CHECK_RACES) != 0;
}

// A write that is not reported must be carried out.
uint64_t writable_part(uint64_t size, bool is_read_only) {
  return is_read_only && (clbootstrap_tools()->checks & CLB_CHECK_MEMORY) != 0 ? 0 : size;
}

uint32_t take_group_numbers(uint32_t count) {
  static std::atomic<uint32_t> next{1};
  for (;;) {
    const uint32_t first = next.fetch_add(count);
    if (first != 0 && first + count > first) return first;
  }
}

std::string title_of(const KernelDescription::Variable& variable, size_t number) {
  static const char* const kinds[] = {"argument", "local variable", "private variable", "constant"};
  const std::string kind = kinds[static_cast<int>(variable.kind)];
  if (variable.name.empty() && variable.kind == ObjectKind::kArgument)
    return "argument " + std::to_string(number);
  return variable.name.empty() ? "an unnamed " + kind : kind + " '" + variable.name + "'";
}

}  // namespace

Launch::Launch(const clb_launch_to_check& given)
    : kernel(given.kernel),
      description(read_description(given.description)),
      shape_(given),
      has_fenced_(finds_races() ? given.groups[0] * given.groups[1] * given.groups[2] : 0) {
  const auto groups = static_cast<uint32_t>(std::clamp<size_t>(has_fenced_.size(), 1, INT32_MAX));
  order = {take_group_numbers(groups), groups, description.sub_group_size,
           (clbootstrap_tools()->checks & CLB_CHECK_SAME_WRITES) != 0, has_fenced_.data()};
  for (const KernelDescription::Variable& variable : description.objects) {
    const size_t number = memory.size();
    Memory& added =
        memory.emplace_back(number < given.argument_count ? of_argument(given.arguments[number]) : Memory{});
    if (variable.size > 0) added.object.size = added.object.writable_size = variable.size;
    if (variable.kind == ObjectKind::kConstant) added.object.writable_size = 0;
    if (variable.kind == ObjectKind::kLocal) added.state = Memory::kLocal;
    added.object.number = number;
    added.title = title_of(variable, number);
    added.name = variable.name;
  }
  // Memory that the kernel never writes cannot race, and needs no shadow cells. That covers most of what a
  // kernel reads.
  for (Memory& each : memory)
    if (description.writes_anywhere || std::any_of(memory.begin(), memory.end(), [&](const Memory& other) {
          return other.allocation == each.allocation && description.objects[other.object.number].is_written &&
                 other.start < each.start + each.object.size && each.start < other.start + other.object.size;
        }))
      enable_race_checks(each);
}

void Launch::enable_race_checks(Memory& checked) const {
  if (!finds_races() || checked.allocation == nullptr || checked.object.size == 0) return;
  checked.cells = checked.allocation->cells(order.first_group);
  checked.cell_offset = checked.start - checked.allocation->start;
  checked.object.checks_races = 1;
}

Memory Launch::in_allocation(std::shared_ptr<Allocation> allocation, uintptr_t start, size_t size) const {
  Memory found;
  found.start = start;
  found.object.is_global = 1;
  if (allocation->is_released) {
    found.state = Memory::kReleased;
    return found;
  }
  found.object.size = size;
  found.object.writable_size = writable_part(size, allocation->is_read_only);
  if (uint8_t* shadow = allocation->shadow()) found.object.shadow = shadow + (start - allocation->start);
  found.allocation = std::move(allocation);
  return found;
}

Memory Launch::memory_at(uintptr_t address) const {
  Memory found;
  if (auto allocation = allocation_at(address)) {
    static const char* const titles[] = {"a buffer", "an SVM block", "the program's variables"};
    found = in_allocation(allocation, allocation->start, allocation->size);
    found.title = titles[allocation->kind];
    enable_race_checks(found);
  } else if (address < kLowestAddress) {
    found.state = Memory::kNull;
  } else {
    // It may be from malloc, or be private memory.
    found.start = kLowestAddress;
    found.object.size = found.object.writable_size = uint64_t{1} << 57U;
    found.title = "the address space";
  }
  found.object.offset = -found.start;
  return found;
}

Memory Launch::of_argument(const clb_checked_argument& argument) const {
  const auto address = reinterpret_cast<uintptr_t>(argument.start);
  Memory found;
  if (argument.kind == clb_checked_argument::CLB_ARGUMENT_BUFFER) {
    found = in_allocation(allocation_of(argument.owner), address, argument.size);
    found.object.writable_size = writable_part(argument.size, argument.is_read_only);
  } else if (argument.kind == clb_checked_argument::CLB_ARGUMENT_POINTER) {
    found = memory_at(address);
    found.object.offset += address;
  } else if (argument.kind == clb_checked_argument::CLB_ARGUMENT_LOCAL) {
    found.state = Memory::kLocal;
    found.object.size = found.object.writable_size = argument.size;
  } else if (argument.kind == clb_checked_argument::CLB_ARGUMENT_RELEASED) {
    found.state = Memory::kReleased;
  }
  return found;
}

std::array<uint64_t, 3> Launch::group_id(uint64_t linear_id) const {
  return {linear_id % shape_.groups[0], linear_id / shape_.groups[0] % shape_.groups[1],
          linear_id / shape_.groups[0] / shape_.groups[1]};
}

std::array<uint64_t, 3> Launch::size_of_group(const std::array<uint64_t, 3>& id) const {
  std::array<uint64_t, 3> size{};
  for (size_t axis = 0; axis < size.size(); ++axis)
    size[axis] = shape_.local_size[axis] - (id[axis] + 1 == shape_.groups[axis] ? shape_.shortfall[axis] : 0);
  return size;
}

Finding::Side Launch::side_of(const Accessor& accessor) const {
  Finding::Side side{
      "",
      {},
      group_id(accessor.group - order.first_group),
      accessor.site < description.locations.size() ? description.locations[accessor.site] : SourceLocation{}};
  const std::array<uint64_t, 3> size = size_of_group(side.group);
  for (uint64_t axis = 0, rest = accessor.item; axis < size.size(); rest /= size[axis++])
    side.work_item[axis] =
        shape_.offset[axis] + side.group[axis] * shape_.local_size[axis] + rest % size[axis];
  return side;
}

void Launch::add(const Findings& findings) {
  const std::lock_guard guard(mutex_);
  for (const auto& [key, finding] : findings) {
    const auto [entry, is_new] = findings_.try_emplace(key, finding);
    if (is_new) continue;
    const uint64_t count = entry->second.count + finding.count;
    const auto& old = entry->second.side.group;
    if (std::lexicographical_compare(finding.side.group.rbegin(), finding.side.group.rend(), old.rbegin(),
                                     old.rend()))
      entry->second = finding;
    entry->second.count = count;
  }
}

void Launch::report_all() {
  for (const auto& [key, finding] : findings_) report(finding);
}

}  // namespace clbootstrap::sanitizer

clb_checked_launch* clb_begin_checked_launch(const clb_launch_to_check* launch) {
  try {
    return new clb_checked_launch(*launch);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void clb_end_checked_launch(clb_checked_launch* launch) {
  launch->report_all();
  delete launch;
}
