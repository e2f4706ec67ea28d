#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace clb {

// What this process may use.
struct Capacity {
  unsigned cores = 1;
  std::optional<std::uint64_t> memory;

  // The result is at least one.
  unsigned jobs(std::uint64_t memory_per_job) const;
};

// Lowers `capacity` to the limits of the cgroups, v1 or v2, that /proc/self/cgroup names, and of their
// parents.
Capacity within_cgroups(Capacity capacity, std::string_view membership, const std::filesystem::path& mount);
Capacity detect_capacity();

}  // namespace clb
