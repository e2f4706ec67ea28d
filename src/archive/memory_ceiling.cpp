#include "archive/memory_ceiling.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "os/files.hpp"

namespace clb {

MemoryCeiling::MemoryCeiling() {
  // Without /proc, more than the tool ever maps of its own.
  constexpr std::int64_t kUsualPages = 65536;
  const Strings sizes = words(try_read_file("/proc/self/statm").value_or(""));
  const auto pages = sizes.empty() ? kUsualPages : parse_integer(sizes.front()).value_or(kUsualPages);
  getrlimit(RLIMIT_AS, &previous_);
  rlimit ceiling = previous_;
  ceiling.rlim_cur = std::min<rlim_t>(
      previous_.rlim_cur, static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE)) + kDecompressionMemory);
  setrlimit(RLIMIT_AS, &ceiling);
}

MemoryCeiling::~MemoryCeiling() {
  setrlimit(RLIMIT_AS, &previous_);
}

}  // namespace clb
