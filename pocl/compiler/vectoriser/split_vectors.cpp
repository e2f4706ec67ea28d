// Scalarises a work-item's own vector operations, so that each element can become one vector across the
// lanes.
//
// Legal because each element is computed by the same operation as before. The casts assume a little-endian
// CPU.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils/LCSSA.h>

#include "copies.hpp"
#include "lanes.hpp"
#include "rewrites.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// One load of a pixel's four bytes, and shifts, take less than shuffles or four gathers.
void access_as_integer(Instruction& access) {
  auto* type = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
  if (type == nullptr || !type->getElementType()->isIntegerTy() || type->getScalarSizeInBits() % 8 != 0)
    return;
  const unsigned bits = type->getScalarSizeInBits() * type->getNumElements();
  if (bits != 16 && bits != 32) return;
  IRBuilder<> builder(&access);
  Type* whole = builder.getIntNTy(bits);
  Value* address = getLoadStorePointerOperand(&access);
  const Align align = getLoadStoreAlignment(&access);
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(builder.CreateBitCast(builder.CreateAlignedLoad(whole, address, align), type));
  else
    builder.CreateAlignedStore(builder.CreateBitCast(access.getOperand(0), whole), address, align);
  access.eraseFromParent();
}

// Expands a bitcast that joins or splits elements. All supported CPUs are little-endian.
void cast_by_shifts(BitCastInst& cast) {
  Type* from = cast.getSrcTy();
  Type* to = cast.getDestTy();
  const unsigned from_bits = from->getScalarSizeInBits();
  const unsigned to_bits = to->getScalarSizeInBits();
  if (from_bits == to_bits || std::max(from_bits, to_bits) % std::min(from_bits, to_bits) != 0) return;

  IRBuilder<> builder(&cast);
  const auto bits_of = [&](unsigned element) {
    Value* bits =
        builder.CreateBitCast(part_of(builder, cast.getOperand(0), element), builder.getIntNTy(from_bits));
    // An undefined element, such as the fourth of a three-element vector, must not poison the others.
    return from_bits < to_bits ? builder.CreateFreeze(bits) : bits;
  };
  Type* integer = builder.getIntNTy(to_bits);
  Parts parts;
  for (unsigned start = 0; start < part_count(to) * to_bits; start += to_bits) {
    Value* bits = builder.CreateZExtOrTrunc(
        builder.CreateLShr(bits_of(start / from_bits), uint64_t{start % from_bits}), integer);
    for (unsigned shift = from_bits; shift < to_bits; shift += from_bits)
      bits = builder.CreateOr(
          bits, builder.CreateShl(builder.CreateZExt(bits_of((start + shift) / from_bits), integer),
                                  uint64_t{shift}));
    parts.push_back(builder.CreateBitCast(bits, to->getScalarType()));
  }
  cast.replaceAllUsesWith(join_parts(builder, to, parts));
  cast.eraseFromParent();
}

}  // namespace

void split_vectors(Function& function, FunctionAnalysisManager& analyses) {
  expand_short_copies(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isa<LoadInst, StoreInst>(instruction)) access_as_integer(instruction);
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* cast = dyn_cast<BitCastInst>(&instruction)) cast_by_shifts(*cast);

  if (none_of(instructions(function), [](const Instruction& instruction) {
        return any_of(instruction.operands(),
                      [](const Value* operand) { return operand->getType()->isVectorTy(); });
      }))
    return;
  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager passes;
  passes.addPass(ScalarizerPass());
  passes.addPass(EarlyCSEPass());
  passes.addPass(InstCombinePass());
  passes.addPass(LCSSAPass());
  passes.run(function, analyses);
}

}  // namespace clbootstrap
