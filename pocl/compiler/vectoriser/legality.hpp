// Checks whether a work-item's function can be vectorised, and says why not.
#pragma once

#include "work_item.hpp"

namespace clbootstrap {

constexpr BailoutReason kPrints = "it prints";

// Whether a call of it is part of a printf.
bool prints(const llvm::Function& callee);
bool is_private_variable(const llvm::Value* value);

// Checks that work-items may run the function in lock step, and that the vectoriser supports all of its
// instructions.
BailoutReason check_legality(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

// Returns the location of the instruction that caused `reason`, or else the loop's first line. Returns null
// without debug information.
const llvm::DILocation* location_of_bailout(const llvm::Loop& loop, BailoutReason reason);

}  // namespace clbootstrap
