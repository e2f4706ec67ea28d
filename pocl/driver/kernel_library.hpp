// Reads the bitcode library of builtins. If the build had zstd, the library is installed compressed, at a
// fifth of the size.
#pragma once

#include <string>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clb_driver {

// `path` ends in ".bc" even if the file is compressed. Only declarations are read; the linker loads each body
// that it needs. Returns null if the file is missing or damaged.
llvm::Module* open_kernel_library(const std::string& path, llvm::LLVMContext& context);

}  // namespace clb_driver
