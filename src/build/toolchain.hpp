#pragma once

#include "fetch/channel_cache.hpp"
#include "host/target_cpu.hpp"
#include "os/environment.hpp"
#include "plan/build_spec.hpp"

namespace clb {

// The tools that a BuildSpec resolves to on this machine, once its packages are installed.
struct Toolchain {
  // It is unset for the host's tool chain.
  std::optional<UnpackedToolchain> pinned;
  std::optional<Llvm> llvm;
  // For a portable build, its name is "portable" and it has no features.
  TargetCpu cpu;
  Environment environment;
  Variables versions;
};

// Throws if a program, the LLVM or the CPU name turns out to be missing. `keep_paths` lets the caller's own
// programs and libraries serve, as --user does.
Toolchain resolve_toolchain(const BuildSpec& spec, const std::optional<UnpackedToolchain>& pinned,
                            const Cpu& host, bool keep_paths);

}  // namespace clb
