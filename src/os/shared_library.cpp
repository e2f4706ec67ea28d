#include "os/shared_library.hpp"

#include <sys/utsname.h>

#include "os/process.hpp"

namespace clb {
namespace {

std::optional<fs::path> real_file(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error || !fs::is_regular_file(real, error)) return std::nullopt;
  return real;
}

}  // namespace

// ldconfig prints lines such as "libm.so.6 (libc6,x86-64) => /lib/x86_64-linux-gnu/libm.so.6", the 64-bit
// ones first.
std::vector<std::pair<std::string, fs::path>> linker_cache() {
  if (!find_program("ldconfig", kSystemPath)) return {};
  const Strings listed = lines(run({.argv = {"ldconfig", "-p"}, .environment = clean_environment()}).output);
  const auto libc =
      std::ranges::find_if(listed, [](const auto& line) { return line.starts_with("libc.so.6 "); });
  const std::string abi = libc == listed.end() ? "" : split(words(*libc).at(1), ')').front();
  std::vector<std::pair<std::string, fs::path>> libraries;
  for (const auto& line : listed) {
    const auto arrow = line.find(") => ");
    if (arrow != std::string::npos && contains(line, abi))
      libraries.emplace_back(line.substr(0, line.find(" (")), line.substr(arrow + 5));
  }
  return libraries;
}

std::optional<fs::path> find_shared_library(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (contains(name, "/")) return real_file(name);
  for (const auto& [soname, file] : linker_cache()) {
    if (auto real = soname == name ? real_file(file) : std::nullopt) return real;
  }
  // The cache holds SONAMEs only; .icd files often give the full file name.
  utsname system{};
  uname(&system);
  const std::string machine = replace_all(system.machine, "ppc64", "powerpc64");
  for (const fs::path folder : Strings{"/usr/lib/" + machine + "-linux-gnu", "/lib/" + machine + "-linux-gnu",
                                       "/usr/lib64", "/lib64", "/usr/lib", "/lib"}) {
    if (auto real = real_file(folder / name)) return real;
  }
  return std::nullopt;
}

}  // namespace clb
