// Exact packages of conda-forge. Nothing is solved at install time; packaging/refresh-pins writes the lists.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"

namespace clb {

inline constexpr const char* kChannel = "conda-forge";

struct PinnedPackage {
  std::string name;
  std::string version;
  std::string build;
  // ".conda" or ".tar.bz2"
  std::string ending;
  std::uint64_t size = 0;
  std::string sha256;

  std::string stem() const { return name + "-" + version + "-" + build; }
  std::string file_name() const { return stem() + ending; }
};

// A tool chain, or a runtime as the channel has built it.
struct PinnedPackages {
  // Its file's, such as "llvm-19".
  std::string name;
  std::string architecture;
  // That of its sysroot, and so the oldest that its builds run on.
  Version glibc;
  // Zero if it has none.
  int llvm = 0;
  std::uint64_t unpacked_bytes = 0;
  // Each after those that it depends on.
  std::vector<PinnedPackage> packages;

  // Follows from the packages' hashes.
  std::string digest() const;
};

// By architecture. `file` gives the name, and is for messages.
std::map<std::string, PinnedPackages> parse_pins(std::string_view text, const std::string& file);

// micromamba's own release, for a host that has no client for the channel.
struct PinnedClient {
  // Its name in the cache, and on a mirror.
  std::string file;
  std::string url;
  std::uint64_t size = 0;
  std::string sha256;
};

std::optional<PinnedClient> pinned_client(const std::string& architecture);

}  // namespace clb
