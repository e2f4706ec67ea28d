// A block runs only if some lane is active in it. So a uniform load, division or loop in it is safe to run,
// because some work-item really runs it. PHI nodes and masks are first emitted as allocas that the edges
// assign, and are then promoted to registers.
#include "wide_function.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "wide_memory.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Running such a block with an empty mask is quicker than branching around it.
bool can_run_unconditionally(const FlowNode& node, const Flow& flow) {
  constexpr size_t kMaxInstructions = 8;
  const BasicBlock* next = node.block->getSingleSuccessor();
  if (node.loop != nullptr || !node.children.empty() || next == nullptr) return false;
  // With an empty mask its outgoing edge must change nothing, because all lanes may have reached the next
  // block by another edge.
  const FlowNode& after = flow.node_of(next);
  const bool overwrites =
      isa<PHINode>(next->front()) && !after.needs_blend && !flow.loops().isLoopHeader(next);
  if (overwrites || after.arrival == Arrival::kAllOrNone) return false;
  return node.block->size() <= kMaxInstructions && !is_unlikely_block(*node.block) &&
         all_of(*node.block, [](const Instruction& instruction) {
           return isa<PHINode, BranchInst>(instruction) ||
                  (!needs_lane_by_lane(instruction) && isSafeToSpeculativelyExecute(&instruction));
         });
}

class WideFunctionWriter {
 public:
  WideFunctionWriter(const WorkItem& item, const Flow& flow, const Shapes& shapes, const VectorUnit& unit,
                     Function& wide)
      : flow_(flow),
        shapes_(shapes),
        unit_(unit),
        wide_(wide),
        builder_(new_block()),
        values_(item, shapes, wide, builder_),
        no_lane_(Constant::getNullValue(values_.vector_of(builder_.getInt1Ty()))) {}

  void write() {
    continue_in(new_block());
    write_node(flow_.root(), Constant::getAllOnesValue(no_lane_->getType()));
    builder_.CreateRet(builder_.getTrue());
    removeUnreachableBlocks(wide_);
    DominatorTree dominators(wide_);
    PromoteMemToReg(variables_, dominators);
    for (BasicBlock& block : reverse(wide_))
      for (Instruction& instruction : make_early_inc_range(reverse(block)))
        if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
  }

 private:
  // These hold the fields of a WideValue.
  struct PhiVariables {
    AllocaInst* base = nullptr;
    AllocaInst* stride_holds = nullptr;
    SmallVector<AllocaInst*, 1> parts;
  };
  struct LoopBlocks {
    BasicBlock* start;
    BasicBlock* after;
  };

  BasicBlock* new_block() { return BasicBlock::Create(wide_.getContext(), "", &wide_); }

  void continue_in(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  // What is written next cannot be reached.
  void jump_to(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(new_block());
  }

  void write_if(Value* condition, const FlowNode& node, Value* mask) {
    BasicBlock* body = new_block();
    BasicBlock* after = new_block();
    builder_.CreateCondBr(
        condition, body, after,
        is_unlikely_block(*node.block) ? MDBuilder(wide_.getContext()).createBranchWeights(1, 200) : nullptr);
    builder_.SetInsertPoint(body);
    write_node(node, mask);
    continue_in(after);
  }

  BasicBlock* scalar_fallback() {
    if (scalar_fallback_ == nullptr) {
      scalar_fallback_ = new_block();
      IRBuilder<>(scalar_fallback_).CreateRet(builder_.getFalse());
    }
    return scalar_fallback_;
  }

  AllocaInst* new_variable(Value* first_value) {
    variables_.push_back(values_.new_variable(first_value->getType()));
    builder_.CreateStore(first_value, variables_.back());
    return variables_.back();
  }

  Value* load(AllocaInst* variable) {
    return variable != nullptr ? builder_.CreateLoad(variable->getAllocatedType(), variable) : nullptr;
  }

  // Creates the variables for the node's mask and PHI nodes. Call it before emitting any edge to the node's
  // block.
  void declare_variables(const FlowNode& node) {
    if (node.arrival == Arrival::kSome) arrived_[node.block] = new_variable(no_lane_);
    if (node.arrival == Arrival::kAllOrNone) arrived_[node.block] = new_variable(builder_.getFalse());
    for (const PHINode& phi : node.block->phis()) {
      const Shape shape = shapes_[&phi];
      PhiVariables& variables = phis_[&phi];
      if (!shape.is_varying()) variables.base = new_variable(PoisonValue::get(phi.getType()));
      if (shape.kind == Shape::kExact) continue;
      if (!shape.is_varying()) variables.stride_holds = new_variable(builder_.getFalse());
      for (unsigned part = 0; part < part_count(phi.getType()); ++part)
        variables.parts.push_back(
            new_variable(PoisonValue::get(values_.vector_of(part_type(phi.getType(), part)))));
    }
  }

  void assign_phis(const BasicBlock* from, const BasicBlock* to, Value* mask) {
    const bool keeps_other_lanes = flow_.node_of(to).needs_blend && !is_all_active(mask);
    for (const PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      const PhiVariables& variables = phis_.find(&phi)->second;
      if (variables.base != nullptr) builder_.CreateStore(values_.base(incoming), variables.base);
      if (variables.stride_holds != nullptr)
        builder_.CreateStore(values_.stride_holds(incoming), variables.stride_holds);
      if (variables.parts.empty()) continue;
      const Parts parts = values_.parts(incoming);
      for (const auto [part, variable] : zip(parts, variables.parts))
        builder_.CreateStore(keeps_other_lanes ? builder_.CreateSelect(mask, part, load(variable)) : part,
                             variable);
    }
  }

  void read_phi(const PHINode& phi) {
    const PhiVariables& variables = phis_.find(&phi)->second;
    WideValue value{load(variables.base), load(variables.stride_holds)};
    for (AllocaInst* part : variables.parts) value.parts.push_back(load(part));
    values_.set(&phi, std::move(value));
  }

  void take_edge(const BasicBlock* from, const BasicBlock* to, Value* mask) {
    assign_phis(from, to, mask);
    if (AllocaInst* arrived = arrived_.lookup(to))
      builder_.CreateStore(arrived->getAllocatedType()->isVectorTy() ? builder_.CreateOr(mask, load(arrived))
                                                                     : builder_.getTrue(),
                           arrived);
    // All lanes finish an iteration of a uniform loop together, so no lane is waiting for a later block.
    const Loop* loop = flow_.loops().getLoopFor(from);
    if (loop == nullptr || flow_.node_of(loop).divergent) return;
    if (to == loop->getHeader()) jump_to(loops_[loop].start);
    if (!loop->contains(to)) jump_to(loops_[loop].after);
  }

  void write_node(const FlowNode& node, Value* mask) {
    for (const FlowNode* child : node.children) declare_variables(*child);
    ArrayRef<FlowNode*> children = node.children;
    if (node.loop != nullptr) {
      write_loop(node, mask);
    } else {
      for (Instruction& instruction : *node.block)
        if (!instruction.isTerminator()) write_instruction(instruction, mask);
      write_branch(node, mask, children);
    }
    for (const FlowNode* child : children) write_if_arrived(*child, mask);
  }

  void write_if_arrived(const FlowNode& node, Value* mask) {
    if (node.arrival == Arrival::kAll) return write_node(node, mask);
    Value* arrived = load(arrived_.lookup(node.block));
    if (node.arrival == Arrival::kAllOrNone) return write_if(arrived, node, mask);
    if (can_run_unconditionally(node, flow_)) return write_node(node, arrived);
    write_if(any_lane(builder_, arrived), node, arrived);
  }

  void write_loop(const FlowNode& node, Value* mask) {
    const LoopBlocks blocks = loops_[node.loop] = {new_block(), new_block()};
    if (!node.divergent) {
      continue_in(blocks.start);
      write_node(*node.body, mask);
      return continue_in(blocks.after);
    }
    AllocaInst* continuing = arrived_[node.block] = new_variable(mask);
    continue_in(blocks.start);
    Value* active = load(continuing);
    builder_.CreateStore(no_lane_, continuing);
    write_node(*node.body, active);
    builder_.CreateCondBr(any_lane(builder_, load(continuing)), blocks.start, blocks.after);
    builder_.SetInsertPoint(blocks.after);
  }

  void write_instruction(Instruction& instruction, Value* mask) {
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) return read_phi(*phi);
    if (shapes_.is_speculated_uniform(instruction) && !shapes_[instruction.getOperand(0)].is_uniform())
      return load_common_value(instruction, mask);
    if (is_plain_access(instruction) && !shapes_[&instruction].is_uniform())
      return values_.set(&instruction, {nullptr, nullptr, access(instruction, mask)});
    values_.compute(instruction, mask);
  }

  Parts access(Instruction& instruction, Value* mask) {
    return write_access(instruction, mask, values_, unit_, [&] { return scalar_fallback(); });
  }

  void load_common_value(Instruction& load, Value* mask) {
    // A work-item may carry a value that it never set, and never uses.
    Value* all = builder_.CreateFreeze(access(load, mask).front());
    Value* common = builder_.CreateExtractElement(all, first_lane(builder_, mask));
    Value* others = builder_.CreateICmpNE(all, builder_.CreateVectorSplat(shapes_.width(), common));
    BasicBlock* agreed = new_block();
    builder_.CreateCondBr(any_lane(builder_, mask_and(builder_, mask, others)), scalar_fallback(), agreed,
                          MDBuilder(wide_.getContext()).createBranchWeights(1, 200));
    builder_.SetInsertPoint(agreed);
    values_.set(&load, {common});
  }

  // Also writes the arms of a uniform branch, and takes them off `children`.
  void write_branch(const FlowNode& node, Value* mask, ArrayRef<FlowNode*>& children) {
    const auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
    if (branch == nullptr) return;
    if (branch->isUnconditional()) return take_edge(node.block, branch->getSuccessor(0), mask);
    if (node.divergent) {
      Value* condition = values_.parts(branch->getCondition()).front();
      take_edge(node.block, branch->getSuccessor(0), mask_and(builder_, mask, condition));
      take_edge(node.block, branch->getSuccessor(1), mask_and(builder_, mask, builder_.CreateNot(condition)));
      return;
    }
    Value* condition = shapes_.is_speculated_uniform(node.block)
                           ? common_condition(branch->getCondition(), mask)
                           : values_.base(branch->getCondition());
    BasicBlock* arms[] = {new_block(), new_block()};
    BasicBlock* after = new_block();
    builder_.CreateCondBr(condition, arms[0], arms[1], branch->getMetadata(LLVMContext::MD_prof));
    for (const unsigned arm : {0, 1}) {
      const BasicBlock* target = branch->getSuccessor(arm);
      builder_.SetInsertPoint(arms[arm]);
      take_edge(node.block, target, mask);
      if (!children.empty() && children.front()->block == target &&
          target->getSinglePredecessor() != nullptr) {
        write_node(*children.front(), mask);
        children = children.drop_front();
      }
      builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(after);
  }

  Value* common_condition(Value* condition, Value* mask) {
    Value* taking = mask_bits(builder_, mask_and(builder_, mask, values_.parts(condition).front()));
    Value* all = builder_.CreateICmpEQ(taking, mask_bits(builder_, mask));
    BasicBlock* not_all = new_block();
    BasicBlock* agreed = new_block();
    builder_.CreateCondBr(all, agreed, not_all);
    builder_.SetInsertPoint(not_all);
    builder_.CreateCondBr(builder_.CreateIsNull(taking), agreed, scalar_fallback(),
                          MDBuilder(wide_.getContext()).createBranchWeights(200, 1));
    builder_.SetInsertPoint(agreed);
    return all;
  }

  const Flow& flow_;
  const Shapes& shapes_;
  const VectorUnit& unit_;
  Function& wide_;
  IRBuilder<> builder_;
  WideValues values_;
  Constant* no_lane_;

  SmallVector<AllocaInst*, 32> variables_;
  DenseMap<const PHINode*, PhiVariables> phis_;
  // For each block, the mask of lanes that have reached it, or one flag if all or none do. For a divergent
  // loop's header, the lanes of the next iteration.
  DenseMap<const BasicBlock*, AllocaInst*> arrived_;
  DenseMap<const Loop*, LoopBlocks> loops_;
  BasicBlock* scalar_fallback_ = nullptr;
};

}  // namespace

Function* write_wide_function(const WorkItem& item, const Flow& flow, const Shapes& shapes,
                              const VectorUnit& unit) {
  SmallVector<Type*, 16> types = {item.function->getArg(WorkItem::kId)->getType()};
  for (const Value* input : item.inputs) types.push_back(input->getType());
  Function* wide = add_sibling_function(
      *item.function, FunctionType::get(Type::getInt1Ty(item.function->getContext()), types, false));
  WideFunctionWriter(item, flow, shapes, unit, *wide).write();
  return wide;
}

}  // namespace clbootstrap
