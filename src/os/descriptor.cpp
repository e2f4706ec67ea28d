#include "os/descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "base/error.hpp"

namespace clb {

void throw_errno(std::string_view action, const fs::path& path) {
  const char* reason = std::strerror(errno);
  throw Error("cannot {} {}: {}", action, path.string(), reason);
}

void reserve_standard_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It is opened in the wrong direction, so that using it still fails.
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Descriptor::Descriptor(fs::path path, int flags, mode_t mode)
    : number_(open(path.c_str(), flags | O_CLOEXEC, mode)), path_(std::move(path)) {
  if (number_ < 0) throw_errno((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path_);
}

std::optional<Descriptor> Descriptor::try_open(const fs::path& path, int flags) {
  const int number = open(path.c_str(), flags | O_CLOEXEC);
  return number < 0 ? std::nullopt : std::optional(Descriptor(number, path));
}

Descriptor Descriptor::in_memory() {
  const int number = memfd_create("output", MFD_CLOEXEC);
  if (number < 0) throw_errno("create", "a file in memory");
  return {number, "a file in memory"};
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::uint64_t Descriptor::size() const {
  struct stat status {};
  if (fstat(number_, &status) != 0) throw_errno("examine", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

std::string Descriptor::read_at(std::uint64_t offset, std::size_t limit) const {
  constexpr std::size_t kBlock = 65536;
  std::string bytes;
  while (bytes.size() < limit) {
    const std::size_t had = bytes.size();
    bytes.resize(std::min(limit, had + kBlock));
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(number_, bytes.data() + had, bytes.size() - had, static_cast<off_t>(offset + had)));
    if (count < 0) throw_errno("read", path_);
    bytes.resize(had + static_cast<std::size_t>(count));
    if (count == 0) break;
  }
  return bytes;
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (count < 0) throw_errno("write", path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void Descriptor::write_at(std::uint64_t offset, std::string_view bytes) const {
  if (lseek(number_, static_cast<off_t>(offset), SEEK_SET) < 0) throw_errno("write", path_);
  write(bytes);
}

void Descriptor::set_mode(mode_t mode) const {
  if (fchmod(number_, mode) != 0) throw_errno("set the mode of", path_);
}

void Descriptor::sync() const {
  // EINVAL: this file system has nothing to flush for a folder.
  if (fsync(number_) != 0 && errno != EINVAL) throw_errno("write", path_);
}

int Descriptor::try_lock(short kind, off_t byte) const {
  struct flock range {};
  range.l_type = kind;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = 1;
  if (fcntl(number_, F_OFD_SETLK, &range) == 0) return 0;
  return errno == EACCES ? EAGAIN : errno;
}

}  // namespace clb
