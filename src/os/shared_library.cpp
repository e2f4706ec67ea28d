#include "os/shared_library.hpp"

#include <sys/utsname.h>

#include "os/process.hpp"

namespace clb {
namespace {

// Lines such as "libm.so.6 (libc6,x86-64) => /lib/x86_64-linux-gnu/libm.so.6". 64-bit ones come first.
std::optional<fs::path> in_linker_cache(const std::string& name) {
  if (!find_program("ldconfig", kSystemPath)) return std::nullopt;
  for (const auto& line :
       lines(run({.argv = {"ldconfig", "-p"}, .environment = clean_environment()}).output)) {
    const auto arrow = line.find(") => ");
    if (line.starts_with(name + " (") && arrow != std::string::npos) return line.substr(arrow + 5);
  }
  return std::nullopt;
}

std::optional<fs::path> real_file(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error || !fs::is_regular_file(real, error)) return std::nullopt;
  return real;
}

}  // namespace

std::optional<fs::path> find_shared_library(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (contains(name, "/")) return real_file(name);
  if (const auto cached = in_linker_cache(name)) {
    if (auto real = real_file(*cached)) return real;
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
