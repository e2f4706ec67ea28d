// Removes the local ID from a comparison such as "group * 32 + id < n / 32 * 32", which has the same result
// for all work-items of a group. The comparison is then provably uniform, and so is a barrier under it.
//
// Legal because the bound and the rest of the sum are multiples of a power of two that the dropped terms
// together cannot reach.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Local.h>

#include "../kernel.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

class TileSum {
 public:
  TileSum(Instruction& before, unsigned tile_bits)
      : builder_(&before), layout_(before.getModule()->getDataLayout()), tile_(uint64_t{1} << tile_bits) {}

  // Returns the sum without its small terms, or null if they could reach the next tile or there are none.
  Value* start_of_tile(Value* sum) {
    Value* start = without_small_terms(sum, /*depth=*/4);
    if (most_dropped_ > 0 && most_dropped_ < tile_) return start;
    if (start != sum) RecursivelyDeleteTriviallyDeadInstructions(start);
    return nullptr;
  }

 private:
  Value* without_small_terms(Value* value, int depth) {
    const KnownBits known = computeKnownBits(value, layout_);
    if (known.getMaxValue().ult(tile_)) {
      most_dropped_ += known.getMaxValue().getZExtValue();
      return Constant::getNullValue(value->getType());
    }
    auto* instruction = dyn_cast<Instruction>(value);
    if (depth > 0 && instruction != nullptr) {
      if (isa<TruncInst>(instruction))
        return builder_.CreateTrunc(without_small_terms(instruction->getOperand(0), depth - 1),
                                    value->getType());
      if (is_sum(*instruction)) {
        Value* left = without_small_terms(instruction->getOperand(0), depth - 1);
        return builder_.CreateAdd(left, without_small_terms(instruction->getOperand(1), depth - 1));
      }
    }
    tile_ = std::min(tile_, uint64_t{1} << std::min(known.countMinTrailingZeros(), 32U));
    return value;
  }

  IRBuilder<> builder_;
  const DataLayout& layout_;
  uint64_t tile_;
  uint64_t most_dropped_ = 0;
};

}  // namespace

bool compare_whole_tiles(Function& kernel, FunctionAnalysisManager&) {
  bool changed = false;
  for (Instruction& instruction : instructions(kernel)) {
    auto* test = dyn_cast<ICmpInst>(&instruction);
    if (test == nullptr || !test->isRelational() || !test->getOperand(0)->getType()->isIntegerTy()) continue;
    // In "a < b", "a >= b" and their mirror images, b must be a multiple of the tile size.
    const unsigned sum = ICmpInst::isLT(test->getPredicate()) || ICmpInst::isGE(test->getPredicate()) ? 0 : 1;
    const KnownBits bound = computeKnownBits(test->getOperand(1 - sum), kernel.getParent()->getDataLayout());
    const unsigned tile_bits = std::min({bound.countMinTrailingZeros(), bound.getBitWidth() - 1, 12U});
    if (tile_bits == 0) continue;
    if (Value* start = TileSum(*test, tile_bits).start_of_tile(test->getOperand(sum))) {
      test->setOperand(sum, start);
      changed = true;
    }
  }
  return changed;
}

}  // namespace clbootstrap
