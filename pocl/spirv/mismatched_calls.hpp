// Clang passes small vectors and structs as other types, and SPIR-V does not. LLVM's linker would join a call
// of one kind to a function of the other, and the kernel would compute nonsense.
#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace clb_spirv {

// Returns errors for the link's log, or an empty string if every call matches its callee's type.
std::string mismatched_calls(const llvm::Module& linked);

}  // namespace clb_spirv
