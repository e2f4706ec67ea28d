#pragma once

#include "verify/probe.hpp"

namespace clb {

struct Compilation {
  // The driver's own words.
  std::string log;
  Strings kernels;
  std::string binary;
  // At the link stage if the source built, but no machine code came of it.
  std::optional<ProbeFailure> failure;
};

// Builds `program` and asks for its binary. `build_options` are clBuildProgram's.
Compilation compile_program(const ProbeOptions& options, const Platform& platform, const Device& device,
                            const std::string& program, const std::string& build_options);

}  // namespace clb
