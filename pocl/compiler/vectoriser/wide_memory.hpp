// The loads and stores of vector code.
#pragma once

#include "wide_values.hpp"

namespace clbootstrap {

struct Access {
  enum Kind {
    // A store of several values to one address. The last lane's stays.
    kLastLane,
    // Whole-vector accesses, with shuffles if the lanes' elements are not simply consecutive.
    kContiguous,
    // The same word of each lane's private variable.
    kPrivateRow,
    // The CPU's gather or scatter.
    kGatherScatter,
    // An instruction for each lane.
    kScalarised,
  };
  Kind kind;
  // The contiguous access can be masked. Otherwise it needs all lanes to be active, and falls back to an
  // access per lane.
  bool takes_mask = false;
  // The lanes' elements have neither gaps nor overlaps.
  bool is_dense = false;
  // The addresses are likely to be consecutive, so a run-time check tries a contiguous access first.
  bool tries_contiguous = false;
};

// `access` must satisfy is_plain_access(), and must not be uniform.
Access plan_access(llvm::Instruction& access, const Shapes& shapes, const VectorUnit& unit, bool masked);

// Returns a load's result. Some lane of the mask must be active. `scalar_fallback` returns the block that
// restarts the work-items in scalar code.
Parts write_access(llvm::Instruction& access, llvm::Value* mask, WideValues& values, const VectorUnit& unit,
                   llvm::function_ref<llvm::BasicBlock*()> scalar_fallback);

}  // namespace clbootstrap
