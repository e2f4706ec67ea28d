// Turns a vector for each lane into a vector for each element, and back. Left to find the shuffles for
// itself, LLVM takes four times as many as these, which all stay within 128 bits.
#pragma once

#include "lanes.hpp"

namespace clbootstrap {

// Whether it is a vector of ints or floats with at least three elements, or one of longs or doubles.
bool is_worth_transposing(const llvm::Type* type);

// The number of lanes is a multiple of four.
Parts transpose_to_parts(llvm::IRBuilder<>& builder, const Parts& lanes);
Parts transpose_to_lanes(llvm::IRBuilder<>& builder, const Parts& parts);

}  // namespace clbootstrap
