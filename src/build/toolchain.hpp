#pragma once

#include "fetch/channel_cache.hpp"
#include "host/target_cpu.hpp"
#include "os/environment.hpp"
#include "plan/build_spec.hpp"

namespace clb {

// What a spec comes to on this machine, once its packages are installed.
struct Toolchain {
  // Nothing for the host's.
  std::optional<UnpackedToolchain> pinned;
  std::optional<Llvm> llvm;
  // Named "portable", with no features, for a portable build.
  TargetCpu cpu;
  Environment environment;
  Variables versions;
};

// Throws if a program, the LLVM or the CPU name turns out to be missing. `keep_paths` lets the caller's own
// programs and libraries serve, as --user does.
Toolchain resolve_toolchain(const BuildSpec& spec, const std::optional<UnpackedToolchain>& pinned,
                            const Cpu& host, bool keep_paths);

}  // namespace clb
