#include "costs.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "../kernel.hpp"
#include "wide_memory.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr double kInstructionsPerCycle = 3;
// How many instructions ahead an out-of-order CPU finds independent work.
constexpr double kReorderWindow = 100;
constexpr double kAssumedTrips = 16;
constexpr double kLibraryCall = 40;

using CostOf = function_ref<double(Instruction&)>;

bool is_root_or_division(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.isIntDivRem()
             ? !isa<Constant>(instruction.getOperand(1))
             : instruction.getOpcode() == Instruction::FDiv ||
                   (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::sqrt);
}

bool is_free(const Instruction& instruction) {
  return isa<PHINode, BitCastInst, FreezeInst, AllocaInst, PtrToIntInst, IntToPtrInst, ExtractValueInst,
             InsertValueInst, ReturnInst>(instruction);
}

double latency_of(const Instruction& instruction) {
  if (is_free(instruction)) return 0;
  if (is_root_or_division(instruction)) return 12;
  return instruction.getType()->isFPOrFPVectorTy() || instruction.getOpcode() == Instruction::Mul ? 4 : 1;
}

unsigned element_bits(const Type* type) {
  return type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits();
}

// The registers for `lanes` of the instruction's widest type.
double registers_for(const Instruction& instruction, unsigned lanes, const VectorUnit& unit) {
  unsigned bits = element_bits(instruction.getType());
  if (isa<CastInst, CmpInst, StoreInst>(instruction))
    bits = std::max(bits, element_bits(instruction.getOperand(0)->getType()));
  if (bits == 1 && !unit.has_mask_registers) bits = 32;
  return std::max(1.0, std::ceil(static_cast<double>(bits) * lanes / unit.bits));
}

double scalar_cost(Instruction& instruction, const VectorUnit& unit) {
  const unsigned count =
      part_count((isa<StoreInst>(instruction) ? instruction.getOperand(0) : &instruction)->getType());
  if (is_free(instruction) ||
      (count == 1 && isa<GetElementPtrInst, TruncInst, SExtInst, ZExtInst>(instruction)))
    return 0.25;
  if (instruction.isAtomic()) return kLibraryCall;
  if ((isa<CallInst>(instruction) || instruction.getOpcode() == Instruction::FRem) &&
      !works_on_vectors(instruction))
    return kLibraryCall;
  if (instruction.isIntDivRem()) return (is_root_or_division(instruction) ? 18 : 4) * count;
  return (is_root_or_division(instruction) ? 12
          : isa<StoreInst>(instruction)    ? 1.5
                                           : 1) *
         registers_for(instruction, count, unit);
}

double cost_of_plan(const Access& plan, Instruction& access, const Shapes& shapes, const VectorUnit& unit,
                    bool masked) {
  const Shape address = shapes[getLoadStorePointerOperand(&access)];
  const double width = shapes.width();
  const double count = part_count(getLoadStoreType(&access));
  const double registers = registers_for(access, shapes.width(), unit);
  const double words = std::ceil(width * 32 / unit.bits);
  const double shuffles = count * registers * std::log2(count) * 2;
  const double lane_by_lane = 15 + width * (4 + count) / 2;
  if (plan.kind == Access::kLastLane) return 4;
  if (plan.kind == Access::kGatherScatter && isa<StoreInst>(access)) return width * 6;
  if (plan.kind == Access::kGatherScatter)
    return element_bits(access.getType()) >= 32 ? count * width * 2 : width * 2 + (6 + count) * words;
  if (plan.kind == Access::kScalarised)
    return masked && isa<StoreInst>(access)
               ? 2 * lane_by_lane
               : width * (address.kind == Shape::kExact && !masked ? 2 : 3) + shuffles + (masked ? 8 : 0) +
                     (isa<StoreInst>(access) ? width : 0);
  const double span = std::ceil(std::abs(static_cast<double>(address.stride)) * width * 8 / unit.bits);
  return (plan.is_dense ? count * registers + shuffles : count * 3 * span + 1) +
         (address.kind == Shape::kLikely ? lane_by_lane / 16 : 0) +
         (!masked           ? 0
          : plan.takes_mask ? 2 * registers
                            : lane_by_lane / 2);
}

double cost_of_access(Instruction& access, const Shapes& shapes, const VectorUnit& unit, bool masked) {
  const Access plan = plan_access(access, shapes, unit, masked);
  const double cost = cost_of_plan(plan, access, shapes, unit, masked);
  if (!plan.tries_contiguous) return cost;
  const double test = 3 * std::ceil(shapes.width() * 64.0 / unit.bits);
  return test + 0.75 * cost;
}

double vector_cost(Instruction& instruction, const Shapes& shapes, const VectorUnit& unit, bool masked) {
  const Shape shape = shapes[&instruction];
  // A prefetch marks a stream whose memory latency each iteration pays, however few cache lines it reads.
  if (is_prefetch(instruction)) return kLibraryCall;
  if (shape.kind <= Shape::kUnlessWrapped) return scalar_cost(instruction, unit);
  if (isa<BranchInst>(instruction)) return 2 + 3 * std::ceil(shapes.width() * 32.0 / unit.bits);
  if (is_plain_access(instruction)) return cost_of_access(instruction, shapes, unit, masked);
  if (isa<PHINode>(instruction)) return 0;
  if (needs_lane_by_lane(instruction))
    return 15 + shapes.width() * (scalar_cost(instruction, unit) + 6) * (masked ? 0.5 : 1);
  if (is_free(instruction) ||
      isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst, GetElementPtrInst>(instruction))
    return 0;

  const double registers = registers_for(instruction, shapes.width(), unit);
  const bool is_long = instruction.getType()->isIntegerTy() && element_bits(instruction.getType()) > 32;
  if (element_bits(instruction.getType()) > 64 || (is_long && instruction.isIntDivRem()))
    return shapes.width() * (scalar_cost(instruction, unit) + 4);
  if (instruction.isIntDivRem()) return registers * (is_root_or_division(instruction) ? 40 : 8);
  if (is_root_or_division(instruction)) return registers * (unit.bits / 20.0);
  if (is_long && instruction.getOpcode() == Instruction::Mul) return registers * unit.cost_of_long_product;
  if (isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction) && !unit.converts_longs &&
      (is_long || instruction.getOperand(0)->getType()->isIntegerTy(64)))
    return shapes.width() * 3.0;
  return registers;
}

// A block is bound by its instruction count, or by the longest dependency chain that the CPU cannot overlap
// with the next work-item or iteration.
double time_of(BasicBlock& block, CostOf cost_of) {
  struct Chain {
    double whole = 0;
    double from_phi = -HUGE_VAL;
  };
  DenseMap<const Value*, Chain> chains;
  double work = 0;
  double longest = 0;
  for (Instruction& instruction : block) {
    Chain chain;
    if (isa<PHINode>(instruction))
      chain.from_phi = 0;
    else
      for (const Value* operand : instruction.operands())
        chain = {std::max(chain.whole, chains.lookup(operand).whole),
                 std::max(chain.from_phi, chains.lookup(operand).from_phi)};
    const double cycles = latency_of(instruction);
    chains[&instruction] = {chain.whole + cycles, chain.from_phi + cycles};
    longest = std::max(longest, chain.whole + cycles);
    work += cost_of(instruction);
  }
  longest *= std::min(1.0, work / kReorderWindow);
  if (is_contained(successors(&block), &block))
    for (const PHINode& phi : block.phis())
      longest = std::max(longest, chains.lookup(phi.getIncomingValueForBlock(&block)).from_phi);
  return std::max(work, longest * kInstructionsPerCycle);
}

// `runs` is how often a node runs for each run of its parent. Scalar code takes either side of a branch much
// of the time, but vector code runs both if the branch diverges. `inflation` is how much more often vector
// code therefore runs the node than one work-item does. Neighbouring work-items mostly branch alike, so the
// inflation is capped as branches nest.
struct Frequency {
  double runs;
  double inflation;
};

// `lanes` is 1 for scalar code. The more lanes there are, the likelier it is that one diverges.
Frequency frequency_of(double scalar, double at_worst, unsigned lanes, double inflation) {
  const double excess = std::min(at_worst / scalar, (1 + std::log2(lanes) / 3) / inflation);
  return {scalar * excess, inflation * excess};
}

double sum_over(const FlowNode& node, unsigned lanes, bool masked, double inflation,
                function_ref<double(const FlowNode&, bool masked)> time) {
  double sum = 0;
  if (node.loop == nullptr) {
    sum = time(node, masked);
  } else {
    const Frequency trips = frequency_of(
        kAssumedTrips, kAssumedTrips * (node.divergent ? 1 + std::log2(lanes) / 12 : 1), lanes, inflation);
    sum = trips.runs * sum_over(*node.body, lanes, masked || node.divergent, trips.inflation, time);
  }
  for (const FlowNode* child : node.children) {
    const bool diverged = child->arrival == Arrival::kSome;
    const bool unlikely = is_unlikely_block(*child->block);
    const double scalar = unlikely ? 0.01 : child->arrival == Arrival::kAll ? 1 : 0.7;
    const Frequency share = frequency_of(scalar, diverged && !unlikely ? 1 : scalar, lanes, inflation);
    sum += share.runs * sum_over(*child, lanes, masked || diverged, share.inflation, time);
  }
  return sum;
}

// Returns each block's vector register pressure. A value that is live through a loop but unused in it is
// spilled, at no cost to the loop.
DenseMap<const BasicBlock*, double> find_pressure(const Flow& flow, const Shapes& shapes,
                                                  const VectorUnit& unit) {
  DenseMap<const Value*, size_t> position;
  size_t count = 0;
  // A loop's blocks follow one another.
  SmallMapVector<const Loop*, size_t, 8> start_of;
  for (const BasicBlock* block : flow.blocks()) {
    if (flow.loops().isLoopHeader(block)) start_of[flow.loops().getLoopFor(block)] = count;
    for (const Instruction& instruction : *block) position[&instruction] = count++;
  }
  DenseMap<const Loop*, double> waiting;

  std::vector<double> ending(count);
  DenseMap<const BasicBlock*, double> pressure;
  double live = 0;
  for (const BasicBlock* block : flow.blocks())
    for (const Instruction& instruction : *block) {
      const size_t own = position[&instruction];
      size_t last = own;
      for (const User* user : instruction.users()) last = std::max(last, position[user]);
      if (isa<PHINode>(instruction) || last == own) last = std::max(last, std::min(own + 1, count - 1));
      if (shapes[&instruction].is_varying() && !instruction.getType()->isVoidTy() &&
          !isa<GetElementPtrInst, InsertElementInst>(instruction)) {
        const double registers = registers_for(instruction, shapes.width(), unit);
        live += registers;
        ending[last] += registers;
        for (const auto& [loop, start] : start_of)
          if (own < start && start <= last && none_of(instruction.users(), [within = loop](const User* user) {
                return within->contains(cast<Instruction>(user));
              }))
            waiting[loop] += registers;
      }
      live -= ending[own];
      pressure[block] +=
          (live - waiting.lookup(flow.loops().getLoopFor(block))) / static_cast<double>(block->size());
    }
  return pressure;
}

}  // namespace

Costs::Costs(const WorkItem& item, const VectorUnit& unit) : unit_(unit) {
  // Only values that change between work-items count, because LLVM hoists the rest out of the loop.
  SmallPtrSet<const Value*, 32> changing;
  changing.insert(item.function->getArg(WorkItem::kId));
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(item.function))
    scalar_[block] = time_of(*block, [&](Instruction& instruction) {
      if (!isa<PHINode, BranchInst>(instruction) && !instruction.mayReadOrWriteMemory() &&
          none_of(instruction.operands(), [&](const Value* operand) { return changing.contains(operand); }))
        return 0.0;
      changing.insert(&instruction);
      return scalar_cost(instruction, unit);
    });
}

double Costs::scalar(const Flow& flow) const {
  return 1 + sum_over(flow.root(), /*lanes=*/1, /*masked=*/false, /*inflation=*/1,
                      [&](const FlowNode& node, bool) {
                        // In scalar code, most work-items find the line in the L2 cache.
                        return scalar_.lookup(node.block) +
                               static_cast<double>(count_if(*node.block, is_prefetch)) * kLibraryCall / 4;
                      });
}

double Costs::vectorised(const Flow& flow, const Shapes& shapes) const {
  const auto pressure = find_pressure(flow, shapes, unit_);
  return 1 + sum_over(flow.root(), shapes.width(), /*masked=*/false, /*inflation=*/1,
                      [&](const FlowNode& node, bool masked) {
                        const double spilled = std::max(
                            0.0, 1 - (unit_.registers - 2) / std::max(1.0, pressure.lookup(node.block)));
                        return time_of(*node.block, [&](Instruction& instruction) {
                          if (isa<PHINode>(instruction) && node.needs_blend)
                            return registers_for(instruction, shapes.width(), unit_);
                          return vector_cost(instruction, shapes, unit_, masked) * (1 + spilled);
                        });
                      });
}

double Costs::length(const Flow& flow, const Shapes& shapes) const {
  double length = 0;
  for (BasicBlock* block : flow.blocks())
    for (Instruction& instruction : *block)
      length += vector_cost(instruction, shapes, unit_, /*masked=*/false);
  return length;
}

}  // namespace clbootstrap
