// Reads the bitcode of the builtins. Where the build had zstd, it is installed packed, at a fifth of the
// size.
#pragma once

#include <string>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clb_driver {

// `path` ends in ".bc" either way. Only the declarations are read; the linker loads each body that it needs.
// Null if the file is missing or damaged.
llvm::Module* open_kernel_library(const std::string& path, llvm::LLVMContext& context);

}  // namespace clb_driver
