#include "archive/address_space_limit.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "os/files.hpp"

namespace clb {

AddressSpaceLimit::AddressSpaceLimit() {
  // Without /proc, assume a size that is larger than the tool ever gets.
  constexpr std::int64_t kUsualPages = 65536;
  const Strings sizes = words(try_read_file("/proc/self/statm").value_or(""));
  const auto pages = sizes.empty() ? kUsualPages : parse_integer(sizes.front()).value_or(kUsualPages);
  getrlimit(RLIMIT_AS, &previous_);
  rlimit limit = previous_;
  limit.rlim_cur = std::min<rlim_t>(
      previous_.rlim_cur, static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE)) + kDecompressionMemory);
  setrlimit(RLIMIT_AS, &limit);
}

AddressSpaceLimit::~AddressSpaceLimit() {
  setrlimit(RLIMIT_AS, &previous_);
}

}  // namespace clb
