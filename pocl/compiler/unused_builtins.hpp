#pragma once

#include <llvm/Support/MemoryBuffer.h>

namespace clbootstrap {

// A copy of opencl-c.h, at `header`, for this one program. Null if the whole header must be used.
std::unique_ptr<llvm::WritableMemoryBuffer> without_unused_builtins(const std::string& header,
                                                                    llvm::StringRef preprocessed,
                                                                    llvm::StringRef options);

}  // namespace clbootstrap
