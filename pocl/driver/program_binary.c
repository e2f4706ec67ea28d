// Reads, writes and validates our parts of PoCL's program binary. A binary is a header followed by parts that
// each start with their size. The first part holds the bitcode, as a file's name and contents. We append a
// SHA-1 digest.
#include "pocl_cl.h"
#include "pocl_hash.h"

enum { kKernelCountAt = 20, kEntryCountAt = 32, kHeaderBytes = 44 + sizeof(SHA1_digest_t) };

static unsigned char* store_text(unsigned char* place, const void* text, uint32_t size) {
  memcpy(place, &size, sizeof size);
  return (unsigned char*)memcpy(place + sizeof size, text, size) + size;
}

static uint32_t count_at(const unsigned char* place) {
  uint32_t count = 0;
  memcpy(&count, place, sizeof count);
  return count;
}

unsigned char* clb_store_bitcode(cl_program program, unsigned index, unsigned char* place) {
  static const char name[] = "/program.bc";
  return store_text(store_text(place, name, strlen(name)), program->binaries[index],
                    program->binary_sizes[index]);
}

void clb_load_bitcode(cl_program program, unsigned index, const unsigned char* place) {
  place += sizeof(uint32_t) + count_at(place);
  const size_t size = count_at(place);
  program->binaries[index] = malloc(size);
  if (program->binaries[index] == NULL) return;
  memcpy(program->binaries[index], place + sizeof(uint32_t), size);
  program->binary_sizes[index] = size;
}

static void digest_of(const unsigned char* start, size_t size, uint8_t digest[SHA1_DIGEST_SIZE]) {
  SHA1_CTX hash;
  pocl_SHA1_Init(&hash);
  pocl_SHA1_Update(&hash, start, size);
  pocl_SHA1_Final(&hash, digest);
}

unsigned char* clb_append_digest(const unsigned char* start, unsigned char* end) {
  digest_of(start, end - start, end);
  return end + SHA1_DIGEST_SIZE;
}

// Bytes after the digest do no harm.
bool clb_is_intact_binary(const unsigned char* binary, size_t size) {
  if (size < kHeaderBytes) return false;
  const uint64_t entries = count_at(binary + kEntryCountAt);
  size_t end = kHeaderBytes;
  for (uint64_t part = 0; part < entries + count_at(binary + kKernelCountAt); ++part) {
    uint64_t bytes = 0;
    if (size - end < sizeof bytes) return false;
    memcpy(&bytes, binary + end, sizeof bytes);
    // Only a kernel's size counts its own field.
    if (part < entries) end += sizeof bytes;
    if (bytes == 0 || size - end < bytes) return false;
    end += bytes;
  }
  if (size - end < SHA1_DIGEST_SIZE) return false;
  uint8_t digest[SHA1_DIGEST_SIZE];
  digest_of(binary, end, digest);
  return memcmp(digest, binary + end, sizeof digest) == 0;
}
