// Gives a short loop under "if (i < n)" a copy without the check, for the work-groups in which it always
// holds. In vector code the check is a mask on each load and store, or keeps the kernel scalar.
//
// Legal because the index rises by one: a check passes on every trip if it does on the first and the last,
// and the index does not wrap around between them. That is tested before the loop.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// In a longer loop the mask costs little, and the copy more to compile.
constexpr size_t kMostCheckedInstructions = 100;
constexpr unsigned kLeastCheckedTrips = 8;
constexpr unsigned kMostCheckedTrips = 1 << 16;

// The body of `loop` runs only where each of `checks` has the value `passes`.
struct CheckedLoop {
  Loop* loop;
  unsigned trips;
  bool passes;
  SmallVector<ICmpInst*, 2> checks;
};

Value* index_of(const ICmpInst& check, const Loop& loop) {
  for (const unsigned bound : {0, 1})
    if (loop.isLoopInvariant(check.getOperand(bound))) return check.getOperand(1 - bound);
  return nullptr;
}

bool follows_from_counter(Value* value, const Loop& loop, int depth) {
  if (loop.isLoopInvariant(value) || value == loop.getCanonicalInductionVariable()) return true;
  auto* instruction = cast<Instruction>(value);
  return depth > 0 && isa<BinaryOperator, CastInst>(instruction) &&
         isSafeToSpeculativelyExecute(instruction) && all_of(instruction->operands(), [&](Value* operand) {
           return follows_from_counter(operand, loop, depth - 1);
         });
}

// Compares an index that rises by one with a fixed bound.
bool is_bounds_check(const ICmpInst& check, const Loop& loop, ScalarEvolution& evolution) {
  Value* index = index_of(check, loop);
  if (!check.isRelational() || index == nullptr || !index->getType()->isIntegerTy() ||
      index->getType()->getIntegerBitWidth() < 32)
    return false;
  const auto* series = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(index));
  return series != nullptr && series->getLoop() == &loop && series->getStepRecurrence(evolution)->isOne() &&
         follows_from_counter(index, loop, /*depth=*/6);
}

CheckedLoop find_checks(Loop& loop, ScalarEvolution& evolution) {
  using namespace PatternMatch;
  CheckedLoop found{&loop, evolution.getSmallConstantTripCount(&loop), true, {}};
  size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->sizeWithoutDebug();
  BasicBlock* latch = loop.getLoopLatch();
  auto* branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || !loop.isSafeToClone() ||
      loop.getExitingBlock() != latch || latch == loop.getHeader() || size > kMostCheckedInstructions ||
      found.trips < kLeastCheckedTrips || found.trips > kMostCheckedTrips || branch == nullptr ||
      !branch->isConditional() || !is_contained(successors(branch), latch))
    return found;

  found.passes = branch->getSuccessor(1) == latch;
  SmallSetVector<Value*, 8> terms;
  terms.insert(branch->getCondition());
  for (size_t next = 0; next < terms.size(); ++next) {
    Value* term = terms[next];
    Value* left = nullptr;
    Value* right = nullptr;
    if (found.passes ? match(term, m_LogicalAnd(m_Value(left), m_Value(right)))
                     : match(term, m_LogicalOr(m_Value(left), m_Value(right)))) {
      terms.insert(left);
      terms.insert(right);
    } else if (auto* check = dyn_cast<ICmpInst>(term)) {
      if (loop.contains(check) && is_bounds_check(*check, loop, evolution)) found.checks.push_back(check);
    }
  }
  return found;
}

Value* value_on_trip(Value* value, unsigned trip, const Loop& loop, IRBuilder<>& builder) {
  if (loop.isLoopInvariant(value)) return value;
  if (value == loop.getCanonicalInductionVariable()) return ConstantInt::get(value->getType(), trip);
  Instruction* copy = cast<Instruction>(value)->clone();
  copy->dropPoisonGeneratingFlags();
  for (Use& operand : copy->operands()) operand = value_on_trip(operand, trip, loop, builder);
  return builder.Insert(copy);
}

Value* always_passes(const CheckedLoop& checked, IRBuilder<>& builder) {
  Value* all = builder.getTrue();
  const auto require = [&](Value* condition) {
    all = builder.CreateAnd(builder.CreateFreeze(condition), all);
  };
  for (ICmpInst* check : checked.checks) {
    Value* ends[2];
    for (const unsigned end : {0, 1}) {
      const unsigned trip = end * (checked.trips - 1);
      require(builder.CreateICmpEQ(value_on_trip(check, trip, *checked.loop, builder),
                                   builder.getInt1(checked.passes)));
      ends[end] = value_on_trip(index_of(*check, *checked.loop), trip, *checked.loop, builder);
    }
    require(check->isSigned() ? builder.CreateICmpSLE(ends[0], ends[1])
                              : builder.CreateICmpULE(ends[0], ends[1]));
  }
  return all;
}

void add_unchecked_copy(const CheckedLoop& checked, LoopInfo& loops, DominatorTree& dominators) {
  BasicBlock* fork = checked.loop->getLoopPreheader();
  BasicBlock* latch = checked.loop->getLoopLatch();
  BasicBlock* exit = checked.loop->getExitBlock();
  IRBuilder<> builder(fork->getTerminator());
  Value* unchecked = always_passes(checked, builder);
  BasicBlock* preheader = SplitBlock(fork, fork->getTerminator(), &dominators, &loops);

  ValueToValueMapTy copies;
  SmallVector<BasicBlock*, 8> blocks;
  const Loop* copy = cloneLoopWithPreheader(preheader, fork, checked.loop, copies, ".unchecked", &loops,
                                            &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  ReplaceInstWithInst(fork->getTerminator(),
                      BranchInst::Create(cast<BasicBlock>(copies[preheader]), preheader, unchecked));
  dominators.changeImmediateDominator(exit, fork);
  for (PHINode& phi : exit->phis()) {
    Value* original = phi.getIncomingValueForBlock(latch);
    Value* copied = copies.lookup(original);
    phi.addIncoming(copied != nullptr ? copied : original, copy->getLoopLatch());
  }
  for (ICmpInst* check : checked.checks) copies[check]->replaceAllUsesWith(builder.getInt1(checked.passes));
}

}  // namespace

bool drop_bounds_checks(Function& function, FunctionAnalysisManager& analyses) {
  FunctionPassManager prepare;
  prepare.addPass(LoopSimplifyPass());
  prepare.addPass(LCSSAPass());
  const bool prepared = !prepare.run(function, analyses).areAllPreserved();

  LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  SmallVector<CheckedLoop, 4> found;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    CheckedLoop checked = find_checks(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function));
    if (!checked.checks.empty()) found.push_back(std::move(checked));
  }
  if (found.empty()) return prepared;
  for (const CheckedLoop& checked : found)
    add_unchecked_copy(checked, loops, analyses.getResult<DominatorTreeAnalysis>(function));

  analyses.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager tidy;
  tidy.addPass(InstCombinePass());
  tidy.addPass(SimplifyCFGPass());
  tidy.run(function, analyses);
  return true;
}

}  // namespace clbootstrap
