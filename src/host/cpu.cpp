#include "host/cpu.hpp"

#include <sys/utsname.h>

#include "os/files.hpp"

// A macro because __builtin_cpu_supports takes only literals.
// clang-format off
#define CLB_X86_FEATURES(X) \
  X("sse3") X("ssse3") X("sse4.1") X("sse4.2") X("sse4a") X("popcnt") X("avx") X("avx2") X("fma") X("fma4") \
  X("xop") X("bmi") X("bmi2") X("gfni") X("avx512f") X("avx512cd") X("avx512vl") X("avx512bw") X("avx512dq") \
  X("avx512ifma") X("avx512vbmi") X("avx512vbmi2") X("avx512vnni") X("avx512bitalg") X("avx512vpopcntdq") \
  X("avx512bf16")
// clang-format on

namespace clb {
namespace {

std::string cpuinfo_field(const Strings& names) {
  static const std::string cpuinfo = try_read_file("/proc/cpuinfo").value_or("");
  // The first processor's block is enough.
  for (const auto& line : lines(std::string_view(cpuinfo).substr(0, cpuinfo.find("\n\n")))) {
    const auto colon = line.find(':');
    if (colon != std::string::npos && has(names, trim(line.substr(0, colon))))
      return trim(line.substr(colon + 1));
  }
  return "";
}

Strings present_features() {
#if defined(__x86_64__)
  // These come from the CPU itself, since under an emulator /proc/cpuinfo describes the emulator's host.
  Strings features;
#define CLB_ADD_IF_PRESENT(name) \
  if (__builtin_cpu_supports(name)) features.emplace_back(name);
  CLB_X86_FEATURES(CLB_ADD_IF_PRESENT)
  return features;
#else
  return words(cpuinfo_field({"Features", "isa"}));
#endif
}

}  // namespace

Cpu detect_cpu() {
  utsname system{};
  uname(&system);
  return {architecture_named(system.machine), cpuinfo_field({"model name", "CPU part", "cpu"}),
          present_features()};
}

Strings x86_feature_names() {
#define CLB_LIST_ITEM(name) name,
  return {CLB_X86_FEATURES(CLB_LIST_ITEM)};
}

std::string fallback_cpu_name(const Cpu& cpu) {
  for (const auto& candidate : cpu.architecture.cpus) {
    if (without(candidate.features, cpu.features).empty()) return candidate.name;
  }
  return "";
}

}  // namespace clb
