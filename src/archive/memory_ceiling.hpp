#pragma once

#include <sys/resource.h>

#include <cstdint>

namespace clb {

inline constexpr std::uint64_t kDecompressionMemory = std::uint64_t{256} << 20U;

// While this lives, the process can grow by only kDecompressionMemory. An archive says how much memory it
// needs, and libarchive has no setting to refuse that.
class MemoryCeiling {
 public:
  MemoryCeiling();
  ~MemoryCeiling();
  MemoryCeiling(const MemoryCeiling&) = delete;
  MemoryCeiling& operator=(const MemoryCeiling&) = delete;

 private:
  rlimit previous_{};
};

}  // namespace clb
