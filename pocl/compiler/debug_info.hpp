// Looks up file names and variables in a program's debug information.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <string>

namespace clbootstrap {

// Returns "program.cl" for a source that was given as a string, and otherwise the file's path.
std::string shown_name_of(const llvm::DIFile& file);
std::string path_of(const llvm::DIFile& file);

// Returns null if the alloca is not a variable of the source.
const llvm::DILocalVariable* variable_in(llvm::AllocaInst& storage);

}  // namespace clbootstrap
