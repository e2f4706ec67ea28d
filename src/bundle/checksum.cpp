#include "bundle/checksum.hpp"

#include <fcntl.h>

#include "base/sha256.hpp"
#include "os/descriptor.hpp"

namespace clb {
namespace {

// RFC 8878, 3.1.2: a skippable frame's magic number and its length, 64, both little-endian.
constexpr std::string_view kChecksumHeader{"\x50\x2a\x4d\x18\x40\0\0\0", 8};
constexpr std::size_t kChecksumSize = kChecksumHeader.size() + 64;

std::string checksum_frame(const Descriptor& file, std::uint64_t length) {
  constexpr std::uint64_t kBlock = 1U << 18U;
  Sha256 digest;
  for (std::uint64_t offset = 0; offset < length; offset += kBlock)
    digest.add(file.read_at(offset, std::min(kBlock, length - offset)));
  return std::string(kChecksumHeader) + digest.finish();
}

}  // namespace

void append_checksum(const fs::path& file) {
  const Descriptor archive(file, O_RDWR | O_APPEND | O_NOFOLLOW);
  archive.write(checksum_frame(archive, archive.size()));
  archive.sync();
}

bool has_valid_checksum(const fs::path& file) {
  const Descriptor archive(file, O_RDONLY);
  if (archive.size() < kChecksumSize) return false;
  const std::uint64_t length = archive.size() - kChecksumSize;
  return archive.read_at(length, kChecksumSize) == checksum_frame(archive, length);
}

}  // namespace clb
