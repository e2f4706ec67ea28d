// Runs the work-items of a region several at a time, each in a lane of a vector. Unlike LLVM's loop
// vectoriser it takes inner loops, divergent branches, vector types, private arrays and calls. The work is
// done in vectoriser/; a loop that it does not understand, or would not speed up, is left to LLVM's.
//
// Legal because each lane runs its work-item's instructions in their own order, on private variables of its
// own, and OpenCL lets work-items interleave in any way between two barriers.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstdlib>

#include "../debug_info.hpp"
#include "../kernel.hpp"
#include "../optimiser.hpp"
#include "../private_memory.hpp"
#include "../tools.h"
#include "../vectoriser/costs.hpp"
#include "../vectoriser/legality.hpp"
#include "../vectoriser/rewrites.hpp"
#include "../vectoriser/wide_function.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr unsigned kMinLanes = 4;
constexpr unsigned kMaxLanes = 64;
constexpr uint64_t kMaxLaneBytes = uint64_t{256} << 10U;
// Vectors wider than a register take longer to compile, which is worthwhile only for a short region.
constexpr double kMaxWideCodeSize = 1500;
constexpr double kMinGain = 1.15;

// An alloca's address could reach a later region, which would take it for that of shared memory.
bool private_address_may_escape(Function& kernel) {
  return any_of(kernel.getEntryBlock(), [](Instruction& variable) {
    return isa<AllocaInst>(variable) && !is_group_array(&variable) && uses_of(variable).escapes;
  });
}

// Estimates the share of vectors that fall back to scalar code. A test for an image's border diverges at both
// ends of each row.
double scalar_fallback_rate(const Shapes& shapes) {
  constexpr double kUsualRow = 2048;
  return shapes.speculates_on_border_test() ? 2 * shapes.width() / kUsualRow : 0;
}

// LLVM passes a mask from block to block as one register of bytes or, if that is too short, bit by bit.
bool needs_masks(const Flow& flow) {
  return any_of(flow.blocks(), [&](const BasicBlock* block) { return flow.node_of(block).divergent; });
}

// Returns 0 if no width is profitable.
unsigned choose_width(const WorkItem& item, Flow& flow, const Costs& costs, const VectorUnit& unit,
                      uint64_t trips) {
  const unsigned natural = unit.bits / 32;
  const bool ignores_costs = is_skipped("vector-costs");
  unsigned best = 0;
  double least = 0;
  for (unsigned width = kMinLanes; width <= std::min<uint64_t>(kMaxLanes, trips); width *= 2) {
    if (frame_bytes(*item.function) * width > kMaxLaneBytes) break;
    if (width < natural / 2 && width <= trips / 2) continue;
    const Shapes shapes(item, flow, width);
    if (width * 8 > unit.bits && !unit.has_mask_registers && needs_masks(flow)) break;
    if (width > natural && costs.length(flow, shapes) > kMaxWideCodeSize) break;
    // Vary the width with the code's size, so that the fuzzer covers every width.
    if (ignores_costs && best != 0 && (item.function->getInstructionCount() + width) % 3 == 0) break;
    const double scalar = costs.scalar(flow);
    const double left_over = static_cast<double>(trips % width) / static_cast<double>(trips);
    const double each = (1 - left_over) * costs.vectorised(flow, shapes) / width +
                        (left_over + scalar_fallback_rate(shapes)) * scalar;
    if (!ignores_costs &&
        each * (best == 0 || width > natural ? kMinGain : 0.95) > (best == 0 ? scalar : least))
      continue;
    best = width;
    least = each;
  }
  return best;
}

// The scalar loop stays, for the remainder and for work-items whose speculation failed:
//   for (first = 0; first < count; first += width)
//     if (first + width > count || !wide(first))
//       for (id = first; id < min(first + width, count); ++id) ...
void add_vector_loop(Loop& loop, Function& wide, const WorkItem& item, unsigned width) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* before = loop.getLoopPredecessor();
  auto* back = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  auto* test = cast<ICmpInst>(back->getCondition());
  Value* count = test->getOperand(1);
  Function& kernel = *header->getParent();
  LLVMContext& context = kernel.getContext();
  const auto new_block = [&](const char* name) { return BasicBlock::Create(context, name, &kernel, header); };
  BasicBlock* start = new_block("lanes");
  BasicBlock* vectorised = new_block("together");
  BasicBlock* scalar = new_block("one_at_a_time");
  BasicBlock* end = new_block("lanes_end");
  before->getTerminator()->replaceSuccessorWith(header, start);

  IRBuilder<> builder(start);
  PHINode* first = builder.CreatePHI(count->getType(), 2, "first");
  Value* next = builder.CreateAdd(first, ConstantInt::get(count->getType(), width), "", /*HasNUW=*/true,
                                  /*HasNSW=*/true);
  first->addIncoming(ConstantInt::get(count->getType(), 0), before);
  first->addIncoming(next, end);
  const uint64_t trips = *work_item_trips(loop);
  const bool divides = trips % width == 0;
  builder.CreateCondBr(divides ? builder.getTrue() : builder.CreateICmpULE(next, count), vectorised, scalar);

  builder.SetInsertPoint(vectorised);
  SmallVector<Value*, 16> arguments = {first};
  append_range(arguments, item.inputs);
  CallInst* call = builder.CreateCall(&wide, arguments);
  // The callee's debug locations are already the kernel's own, and must not be marked as inlined.
  call->setDebugLoc({});
  builder.CreateCondBr(call, end, scalar);

  builder.SetInsertPoint(scalar);
  test->setOperand(1, divides ? next : builder.CreateBinaryIntrinsic(Intrinsic::umin, next, count));
  builder.CreateBr(header);
  auto& id = cast<PHINode>(header->front());
  id.setIncomingValueForBlock(before, first);
  id.replaceIncomingBlockWith(before, scalar);

  builder.SetInsertPoint(end);
  builder.CreateCondBr(builder.CreateICmpULT(next, count), start, back->getSuccessor(1))
      ->setMetadata(LLVMContext::MD_loop, work_item_loop_id(context, 0, /*keep_scalar=*/true));
  back->setSuccessor(1, end);
  back->setMetadata(LLVMContext::MD_loop, work_item_loop_id(context, 0, /*keep_scalar=*/true));

  InlineFunctionInfo unused;
  if (InlineFunction(*call, unused).isSuccess()) wide.eraseFromParent();
}

class LoopVectoriser {
 public:
  LoopVectoriser(Loop& loop, const VectorUnit& unit, FunctionAnalysisManager& analyses)
      : loop_(loop), unit_(unit), analyses_(analyses) {}
  LoopVectoriser(const LoopVectoriser&) = delete;
  LoopVectoriser& operator=(const LoopVectoriser&) = delete;

  ~LoopVectoriser() {
    if (item_.function == nullptr) return;
    analyses_.clear(*item_.function, "");
    item_.function->eraseFromParent();
  }

  BailoutReason run() {
    if (const BailoutReason found = outline_work_item(loop_, item_)) return found;
    Function& function = *item_.function;
    if (const BailoutReason found = flatten(function, analyses_)) return found;
    make_local_accesses_plain(item_, analyses_);
    if (const BailoutReason found = check_legality(function, analyses_)) return found;
    const Costs costs(item_, unit_);
    split_vectors(function, analyses_);
    split_products(function);
    lay_out_private_variables(function);
    Flow flow(function);
    const Shapes hints(item_, flow, kMinLanes);
    add_prefetches(function, hints, analyses_);
    merge_accesses(function, hints, analyses_);

    width_ = choose_width(item_, flow, costs, unit_, *work_item_trips(loop_));
    if (width_ == 0) return "it would gain nothing";
    Function* wide = write_wide_function(item_, flow, Shapes(item_, flow, width_), unit_);
    add_vector_loop(loop_, *wide, item_, width_);
    return nullptr;
  }

  unsigned width() const { return width_; }

 private:
  Loop& loop_;
  const VectorUnit& unit_;
  FunctionAnalysisManager& analyses_;
  WorkItem item_;
  unsigned width_ = 0;
};

// Before 18, LLVM's inliner does not see that a vector of pointers comes from a `restrict` argument, and
// marks a gather or scatter as unable to reach that memory.
void forget_restrict_if_indexed(Function& kernel) {
  const bool is_indexed = any_of(instructions(kernel), [](const Instruction& instruction) {
    return instruction.getType()->isVectorTy() && instruction.getType()->isPtrOrPtrVectorTy();
  });
  if (LLVM_VERSION_MAJOR < 18 && is_indexed)
    for (Argument& argument : kernel.args()) argument.removeAttr(Attribute::NoAlias);
}

void remark_on(const Function& kernel, size_t number, BailoutReason reason, unsigned width) {
  const char* setting = std::getenv("POCL_VECTORIZER_REMARKS");
  if (setting == nullptr || setting[0] != '1') return;
  errs() << "remark: " << kernel.getName() << ", region " << number << ": ";
  if (reason == nullptr)
    errs() << "work-items vectorised, " << width << " at a time\n";
  else
    errs() << "work-items left to LLVM: " << reason << "\n";
}

std::string line_for_profile(BailoutReason reason, unsigned width, const DILocation* place) {
  const std::string where = place != nullptr ? " (" + shown_name_of(*place->getFile()) + ":" +
                                                   std::to_string(place->getLine()) + ")"
                                             : "";
  return (reason == nullptr ? std::to_string(width) : std::string("1: ") + reason) + where + "\n";
}

void record_for_profile(Function& kernel, StringRef lines) {
  if (clbootstrap_tools()->profile) add_text_symbol(*kernel.getParent(), CLBOOTSTRAP_REMARKS_SYMBOL, lines);
}

}  // namespace

bool vectorise_work_items(Function& kernel, FunctionAnalysisManager& analyses) {
  // Code for a work-group of any size goes into program binaries, but a launch compiles its own.
  if (fixed_local_size(*kernel.getParent(), 0) == 0) return false;
  const std::unique_ptr<TargetMachine> machine = machine_for(*kernel.getParent());
  const auto unit =
      machine != nullptr && !kernel.hasOptNone() ? vector_unit_of(kernel, *machine) : std::nullopt;
  if (!unit) {
    record_for_profile(kernel, kernel.hasOptNone() ? "1: it is not optimised" : "1: the CPU has no vectors");
    return false;
  }

  SmallVector<Loop*, 8> loops;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder())
    if (work_item_trips(*loop) &&
        none_of(*loop, [](Loop* inner) { return work_item_trips(*inner).has_value(); }))
      loops.push_back(loop);
  const bool address_escapes = loops.size() > 1 && private_address_may_escape(kernel);
  Optimiser optimiser(*kernel.getParent(), machine.get(), /*vectorise=*/false);
  std::string lines = loops.empty() ? "1: a work-group has one work-item" : "";
  for (size_t number = 0; number < loops.size(); ++number) {
    LoopVectoriser vectoriser(*loops[number], *unit, optimiser.analyses());
    const BailoutReason reason = address_escapes ? "a private address may cross a barrier" : vectoriser.run();
    remark_on(kernel, number, reason, vectoriser.width());
    if (clbootstrap_tools()->profile)
      lines += line_for_profile(reason, vectoriser.width(),
                                location_of_bailout(*loops[number], reason != nullptr ? reason : ""));
  }
  record_for_profile(kernel, lines);
  forget_restrict_if_indexed(kernel);
  return true;
}

}  // namespace clbootstrap
