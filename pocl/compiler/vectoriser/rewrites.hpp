// The rewrites that prepare a work-item's function for widening, in the order in which they run. None changes
// the control flow.
#pragma once

#include "shapes.hpp"

namespace clbootstrap {

// Computes each element of a vector on its own. Loads, stores and calls keep their types.
void split_vectors(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
void split_products(llvm::Function& function);
// Afterwards an alloca stands for the variables of all lanes, and a lane's place in it is computed.
void lay_out_private_variables(llvm::Function& function);
// Whether lay_out_private_variables() made this access. Its address is a row's address plus the lane's offset
// in the row.
bool is_interleaved(const llvm::Instruction& access);
// These two use `shapes` only as a hint, and leave it out of date.
void add_prefetches(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);
void merge_accesses(llvm::Function& function, const Shapes& shapes, llvm::FunctionAnalysisManager& analyses);

}  // namespace clbootstrap
