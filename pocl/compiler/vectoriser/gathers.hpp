// Accesses by the CPU's gather and scatter instructions.
#pragma once

#include "wide_values.hpp"

namespace clbootstrap {

bool can_gather(llvm::LoadInst& load);
Parts gather(llvm::LoadInst& load, llvm::Value* mask, WideValues& values);
// The store must be of one element, of four or eight bytes.
void scatter(llvm::StoreInst& store, llvm::Value* mask, WideValues& values);

}  // namespace clbootstrap
