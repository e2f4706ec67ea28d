#include "bundle/seal.hpp"

#include <fcntl.h>

#include "base/sha256.hpp"
#include "os/descriptor.hpp"

namespace clb {
namespace {

// RFC 8878, 3.1.2: a skippable frame's magic number and its length, 64, both little-endian.
constexpr std::string_view kSealHeader{"\x50\x2a\x4d\x18\x40\0\0\0", 8};
constexpr std::size_t kSealSize = kSealHeader.size() + 64;

std::string seal_for(const Descriptor& file, std::uint64_t length) {
  constexpr std::uint64_t kBlock = 1U << 18U;
  Sha256 digest;
  for (std::uint64_t offset = 0; offset < length; offset += kBlock)
    digest.add(file.read_at(offset, std::min(kBlock, length - offset)));
  return std::string(kSealHeader) + digest.finish();
}

}  // namespace

void append_seal(const fs::path& file) {
  const Descriptor archive(file, O_RDWR | O_APPEND | O_NOFOLLOW);
  archive.write(seal_for(archive, archive.size()));
  archive.sync();
}

bool has_intact_seal(const fs::path& file) {
  const Descriptor archive(file, O_RDONLY);
  if (archive.size() < kSealSize) return false;
  const std::uint64_t length = archive.size() - kSealSize;
  return archive.read_at(length, kSealSize) == seal_for(archive, length);
}

}  // namespace clb
