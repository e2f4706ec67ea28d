// Reads the bitcode of the builtins. Where the build had zstd, it is installed packed, at a fifth of the
// size.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

namespace clb_driver {

const char* kernel_library_ending();

// Null if the file is missing or damaged.
std::unique_ptr<llvm::MemoryBuffer> read_kernel_library(const std::string& path);

}  // namespace clb_driver
