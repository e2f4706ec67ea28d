#pragma once

#include "verify/probe.hpp"

namespace clb {

struct CompileRequest {
  std::string program;
  // For clBuildProgram.
  std::string options;
  Strings include_folders;
  // Then `program` is the file's name.
  bool is_spirv = false;
};

struct Compilation {
  // The driver's own words.
  std::string log;
  Strings kernels;
  std::string binary;
  // At the link stage if the source built, but no machine code came of it.
  std::optional<ProbeFailure> failure;
};

// Builds the program and asks for its binary.
Compilation compile_program(const ProbeOptions& options, const Platform& platform, const Device& device,
                            const CompileRequest& request);

}  // namespace clb
