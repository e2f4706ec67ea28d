#include "store/reserve.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// The reserve is several files, since a disk can also run out of inodes.
constexpr int kReserveFiles = 8;
constexpr std::uint64_t kMinReserveFileSize = std::uint64_t{32} << 10U;

fs::path reserve_folder(const Prefix& prefix) {
  return prefix.records() / "reserve";
}

}  // namespace

void fill_reserve(const Prefix& prefix) {
  const auto size = static_cast<off_t>(std::max(kMinReserveFileSize, fs::file_size(prefix.state_file())));
  try {
    make_folders(reserve_folder(prefix));
    for (int number = 0; number < kReserveFiles; ++number) {
      const Descriptor file(reserve_folder(prefix) / std::to_string(number), O_WRONLY | O_CREAT | O_NOFOLLOW);
      if (posix_fallocate(file.number(), 0, size) != 0) return;
    }
  } catch (const Error&) {
    // The next run tries again.
  }
}

void release_reserve(const Prefix& prefix) {
  std::error_code raced;
  fs::remove_all(reserve_folder(prefix), raced);
}

}  // namespace clb
