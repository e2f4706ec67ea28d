// The loads and stores of vector code.
#pragma once

#include "wide_values.hpp"

namespace clbootstrap {

struct Access {
  enum Kind {
    // A store of several values to one address. The last lane's stays.
    kLastLane,
    // Whole vectors, shuffled if the lanes' elements are not simply neighbours.
    kBlock,
    // The same word of each lane's private variable.
    kPrivateRow,
    // The CPU's gather or scatter.
    kIndexed,
    // An instruction for each lane.
    kPieces,
  };
  Kind kind;
  // A block can be accessed under a mask. Otherwise it needs all lanes, or it is done lane by lane.
  bool takes_mask = false;
  // A block has neither gaps nor overlaps.
  bool is_dense = false;
  // The lanes may well turn out to form a dense block, so that is tried first.
  bool tries_block = false;
};

// `access` is plain, and not uniform.
Access plan_access(llvm::Instruction& access, const Shapes& shapes, const VectorUnit& unit, bool masked);

// Returns what a load gives. Some lane of the mask must be active. `start_again` gives the block to go to, to
// have the work-items run one at a time.
Parts write_access(llvm::Instruction& access, llvm::Value* mask, WideValues& values, const VectorUnit& unit,
                   llvm::function_ref<llvm::BasicBlock*()> start_again);

}  // namespace clbootstrap
