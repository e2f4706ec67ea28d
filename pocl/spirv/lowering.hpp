// The steps, in their order, from the translator's IR for the SPIR target to the IR that Clang makes for the
// CPU. Each has a file in lowering/. They run in the child process, and call refuse() on what cannot be
// built.
#pragma once

#include "translate.hpp"

namespace clb_spirv {

void check_kernels(llvm::Module& program);
void prepare_functions(llvm::Module& program, const Settings& settings);
void prepare_variables(llvm::Module& program, const Settings& settings);
void merge_address_spaces(llvm::Module& program);
void bind_builtins(llvm::Module& program, const llvm::Module& library);

// These are the SPIR target's address space numbers.
enum AddressSpace : uint8_t { kPrivate, kGlobal, kConstant, kLocal, kGeneric };

}  // namespace clb_spirv
