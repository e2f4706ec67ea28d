#pragma once

#include <sys/types.h>

#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clb {

namespace fs = std::filesystem;

// Throws "cannot ACTION PATH: " and errno's text.
[[noreturn]] void throw_errno(std::string_view action, const fs::path& path);

// Fills any standard stream that we were started without. Otherwise the next file that we open would take its
// number, and receive our messages.
void reserve_standard_streams();

// An open file that children do not inherit.
class Descriptor {
 public:
  Descriptor(fs::path path, int flags, mode_t mode = 0644);
  // Returns nothing on any failure. It never creates a file.
  static std::optional<Descriptor> try_open(const fs::path& path, int flags);
  static Descriptor in_memory();
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), path_(std::move(other.path_)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  int number() const { return number_; }
  std::uint64_t size() const;
  // Reads up to `limit` bytes from `offset`.
  std::string read_at(std::uint64_t offset, std::size_t limit) const;
  void write(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  // Returns nothing if the file ends first.
  template <typename Value>
  std::optional<Value> value_at(std::uint64_t offset) const {
    const std::string bytes = read_at(offset, sizeof(Value));
    if (bytes.size() < sizeof(Value)) return std::nullopt;
    Value value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
  // Sets exactly this mode, whatever the umask.
  void set_mode(mode_t mode) const;
  void sync() const;
  // Locks one byte as F_RDLCK or F_WRLCK until the file is closed. The lock also holds against this process's
  // other descriptors. Unlike with flock, only a user who may write the file can keep readers out. Returns 0,
  // EAGAIN if the byte is locked already, or another errno.
  int try_lock(short kind, off_t byte = 0) const;

 private:
  Descriptor(int number, fs::path path) : number_(number), path_(std::move(path)) {}

  int number_;
  fs::path path_;
};

}  // namespace clb
