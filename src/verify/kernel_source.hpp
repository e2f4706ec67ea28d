// A user's file of OpenCL C.
#pragma once

#include "base/text.hpp"
#include "os/files.hpp"

namespace clb {

inline constexpr std::size_t kKernelSourceLimit = std::size_t{16} << 20U;

// Splits the text as a compiler counts lines: at any kind of line ending, and without a byte-order mark.
Strings source_lines(std::string_view text);

// The program to give a driver for this file. It includes the file, so that the compiler names it in
// diagnostics and looks for headers beside it. Throws if no compiler could read the file.
std::string program_including(const fs::path& file);

// The first bytes decide. Throws if the file is named .spv and is not SPIR-V, or if it is truncated.
bool is_spirv_file(const fs::path& file);

}  // namespace clb
