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

// A tool chain, or a runtime that conda-forge has built.
struct PinnedPackages {
  // The name of the file of pins, such as "llvm-19".
  std::string name;
  std::string architecture;
  // The glibc of its sysroot, which is the oldest that its builds run on.
  Version glibc;
  // The major version of its LLVM, or zero if it has none.
  int llvm = 0;
  std::uint64_t unpacked_bytes = 0;
  // Each comes after its dependencies.
  std::vector<PinnedPackage> packages;

  // Returns a hash of the packages' hashes.
  std::string digest() const;
};

// Returns the pins keyed by architecture. `file` gives them their name, and appears in messages.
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
