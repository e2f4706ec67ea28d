// What a program's debug information says of its instructions and variables.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <string>

namespace clbootstrap {

// "program.cl" for a source that was given as a string, and otherwise the file's path.
std::string shown_name_of(const llvm::DIFile& file);
std::string path_of(const llvm::DIFile& file);

// Null if it is no variable of the source's.
const llvm::DILocalVariable* variable_in(llvm::AllocaInst& storage);

}  // namespace clbootstrap
