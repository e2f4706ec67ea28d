#include "host/capacity.hpp"

#include <sched.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// Returns nothing for "max", -1 or a missing file, which all mean no limit.
std::optional<std::uint64_t> cgroup_limit(const fs::path& file, std::size_t field = 0) {
  const Strings fields = words(try_read_file(file).value_or(""));
  const auto value = field < fields.size() ? parse_integer(fields[field]) : std::nullopt;
  if (!value || *value <= 0) return std::nullopt;
  return static_cast<std::uint64_t>(*value);
}

void apply_cgroup(Capacity& capacity, const fs::path& group) {
  for (const auto& [quota, period] :
       {std::pair{cgroup_limit(group / "cpu.max"), cgroup_limit(group / "cpu.max", 1)},
        std::pair{cgroup_limit(group / "cpu.cfs_quota_us"), cgroup_limit(group / "cpu.cfs_period_us")}}) {
    if (quota && period) {
      capacity.cores =
          static_cast<unsigned>(std::min<std::uint64_t>(capacity.cores, (*quota + *period - 1) / *period));
    }
  }
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (const auto limit = cgroup_limit(group / name))
      capacity.memory = std::min(*limit, capacity.memory.value_or(*limit));
  }
}

std::optional<std::uint64_t> available_memory() {
  for (const auto& line : lines(try_read_file("/proc/meminfo").value_or(""))) {
    const Strings fields = words(line);
    const auto kib =
        fields.size() == 3 && fields[0] == "MemAvailable:" ? parse_integer(fields[1]) : std::nullopt;
    if (kib) return static_cast<std::uint64_t>(*kib) * 1024;
  }
  return std::nullopt;
}

}  // namespace

unsigned Capacity::jobs(std::uint64_t memory_per_job) const {
  const std::uint64_t by_memory = memory && memory_per_job > 0 ? *memory / memory_per_job : cores;
  return static_cast<unsigned>(std::clamp<std::uint64_t>(by_memory, 1, std::max(cores, 1U)));
}

Capacity within_cgroups(Capacity capacity, std::string_view membership, const fs::path& mount) {
  for (const auto& line : lines(membership)) {
    // ID:CONTROLLERS:PATH. Version 2 names no controllers, and is mounted at the top.
    const Strings fields = split(line, ':');
    if (fields.size() < 3) continue;
    fs::path group = mount / fields[1];
    apply_cgroup(capacity, group);
    for (const auto& part : fs::path(fields[2]).relative_path()) apply_cgroup(capacity, group /= part);
  }
  return capacity;
}

Capacity detect_capacity() {
  cpu_set_t allowed{};
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return within_cgroups({static_cast<unsigned>(cores), available_memory()},
                        try_read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
}

}  // namespace clb
