// What is done to the copy of a work-item for its vector code's sake, in this order. Its blocks stay as they
// are.
#pragma once

#include "shapes.hpp"

namespace clbootstrap {

// Computes each element of a vector on its own. Loads, stores and calls keep their types.
void split_vectors(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
// Afterwards an alloca stands for the variables of all lanes, and a lane's place in it is computed.
void lay_out_private_variables(llvm::Function& function);
// These two take `shapes` only as advice, and leave them out of date.
void add_prefetches(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);
void merge_accesses(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);

}  // namespace clbootstrap
