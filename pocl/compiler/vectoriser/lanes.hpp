// Helpers for lanes, masks and the parts of values in vector code.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "vector_unit.hpp"

namespace clbootstrap {

// A vector or a flat struct has a part for each element, and any other value is its own one part. In vector
// code each part is a vector, with a lane for each work-item.
using Parts = llvm::SmallVector<llvm::Value*, 4>;
bool has_parts(const llvm::Type* type);
unsigned part_count(const llvm::Type* type);
llvm::Type* part_type(llvm::Type* type, unsigned part);
llvm::Value* part_of(llvm::IRBuilder<>& builder, llvm::Value* value, unsigned part);
llvm::Value* join_parts(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::ArrayRef<llvm::Value*> parts);

// A load or store of whole bytes that is neither atomic nor volatile, nor of a struct.
bool is_plain_access(llvm::Instruction& instruction);
bool is_prefetch(const llvm::Instruction& instruction);
// Whether the vector form is the same instruction, on vectors.
bool works_on_vectors(const llvm::Instruction& instruction);

// A mask is a vector of i1 that says which lanes are active. The inactive lanes of a value may hold anything,
// even poison.
bool is_all_active(const llvm::Value* mask);
llvm::Value* mask_and(llvm::IRBuilder<>& builder, llvm::Value* mask, llvm::Value* condition);
llvm::Value* mask_bits(llvm::IRBuilder<>& builder, llvm::Value* mask);
llvm::Value* any_lane(llvm::IRBuilder<>& builder, llvm::Value* mask);
llvm::Value* first_lane(llvm::IRBuilder<>& builder, llvm::Value* mask);
llvm::Value* every_lane(llvm::IRBuilder<>& builder, llvm::Value* mask);

// Adds an empty function with the same target attributes as `other`.
llvm::Function* add_sibling_function(llvm::Function& other, llvm::FunctionType* type);

}  // namespace clbootstrap
