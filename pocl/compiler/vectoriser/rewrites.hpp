// What is done to the copy of a work-item for its vector code's sake, in this order. Its blocks stay as they
// are.
#pragma once

#include "shapes.hpp"

namespace clbootstrap {

// Computes each element of a vector on its own. Loads, stores and calls keep their types.
void split_vectors(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
void split_products(llvm::Function& function);
// Afterwards an alloca stands for the variables of all lanes, and a lane's place in it is computed.
void lay_out_private_variables(llvm::Function& function);
// Whether it has made this access, whose address is a row's plus the lane's place in the row.
bool is_interleaved(const llvm::Instruction& access);
// These two take `shapes` only as advice, and leave them out of date.
void add_prefetches(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);
void merge_accesses(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);

}  // namespace clbootstrap
