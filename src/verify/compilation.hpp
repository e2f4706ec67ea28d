#pragma once

#include "verify/probe.hpp"

namespace clb {

struct CompileRequest {
  std::string program;
  // These are passed to clBuildProgram.
  std::string options;
  Strings include_folders;
  // For SPIR-V, `program` is the file's name and not its text.
  bool is_spirv = false;
};

struct Compilation {
  // The build log, as the driver gave it.
  std::string log;
  Strings kernels;
  std::string binary;
  // Its stage is `link` if the source compiled but gave no machine code.
  std::optional<ProbeFailure> failure;
};

// Builds the program and asks for its binary.
Compilation compile_program(const ProbeOptions& options, const Platform& platform, const Device& device,
                            const CompileRequest& request);

}  // namespace clb
