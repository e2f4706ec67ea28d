#pragma once

#include <sys/resource.h>

#include <cstdint>

namespace clb {

inline constexpr std::uint64_t kDecompressionMemory = std::uint64_t{256} << 20U;

// While this object lives, the address space can grow by only kDecompressionMemory. An archive dictates how
// much memory its decompression takes, and libarchive has no setting to limit that.
class AddressSpaceLimit {
 public:
  AddressSpaceLimit();
  ~AddressSpaceLimit();
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  AddressSpaceLimit& operator=(const AddressSpaceLimit&) = delete;

 private:
  rlimit previous_{};
};

}  // namespace clb
