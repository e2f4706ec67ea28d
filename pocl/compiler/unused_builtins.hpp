#pragma once

#include <llvm/Support/MemoryBuffer.h>

namespace clbootstrap {

// Returns a copy of opencl-c.h, read from `header`, without the builtins that this program never names.
// Returns null if the whole header must be used.
std::unique_ptr<llvm::WritableMemoryBuffer> without_unused_builtins(const std::string& header,
                                                                    llvm::StringRef preprocessed,
                                                                    llvm::StringRef options);

}  // namespace clbootstrap
