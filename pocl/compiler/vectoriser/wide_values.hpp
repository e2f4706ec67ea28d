// Maps each of a work-item's values to its form in the vector code, and emits the code that computes it.
#pragma once

#include "lanes.hpp"
#include "shapes.hpp"

namespace clbootstrap {

struct WideValue {
  // The value if it is uniform, or the base if it is strided. Null if it is varying.
  llvm::Value* base = nullptr;
  // The run-time check that the stride holds. Null if it always does.
  llvm::Value* stride_holds = nullptr;
  // The full vectors, which are right whether or not the stride holds. Empty if the shape is exact.
  Parts parts = {};
};

class WideValues {
 public:
  // `wide` takes the first lane's ID, and the item's inputs.
  WideValues(const WorkItem& item, const Shapes& shapes, llvm::Function& wide, llvm::IRBuilder<>& builder);

  llvm::IRBuilder<>& builder() const { return builder_; }
  const Shapes& shapes() const { return shapes_; }
  unsigned width() const { return shapes_.width(); }
  llvm::FixedVectorType* vector_of(llvm::Type* element) const;
  llvm::AllocaInst* new_variable(llvm::Type* type) const;

  void set(const llvm::Value* value, WideValue wide) { values_[value] = std::move(wide); }
  llvm::Value* base(llvm::Value* value) const;
  // The base, or the first lane's value if there is none.
  llvm::Value* start_of_stride(llvm::Value* value);
  // Returns the run-time check that the stride holds, which is the constant true for an exact shape.
  llvm::Value* stride_holds(const llvm::Value* value) const;
  Parts parts(llvm::Value* value);

  // Returns one lane's value. If `vector_for` is given, it may replace each vector before the lane is
  // extracted.
  llvm::Value* in_lane(llvm::Value* value, llvm::Value* lane,
                       llvm::function_ref<llvm::Value*(llvm::Value*)> vector_for = nullptr);

  // Widens any instruction except a branch, a PHI node, or a plain access that is not uniform. Unless the
  // instruction is safe to speculate, some lane of the mask must be active.
  void compute(llvm::Instruction& instruction, llvm::Value* mask);
  // Emits a loop that runs the instruction for each active lane in turn. At least one lane must be active.
  Parts run_lane_by_lane(llvm::Instruction& instruction, llvm::Value* mask);

 private:
  llvm::Instruction* copy_with(llvm::Instruction& instruction,
                               llvm::function_ref<llvm::Value*(llvm::Value*)> operand_for);
  llvm::Value* in_lane(llvm::Value* value, llvm::Value* lane,
                       llvm::function_ref<llvm::Value*(llvm::Value*)> vector_for, int depth);
  llvm::Value* lanes_after(llvm::Value* value, llvm::Value* lanes);

  void prefetch(llvm::Instruction& hint);
  WideValue compute_stride(llvm::Instruction& instruction, llvm::Value* mask);
  WideValue extend(llvm::Value* value, llvm::Type* type, bool is_signed);
  WideValue choose(llvm::Instruction& choice, llvm::Value* mask);
  llvm::Value* does_not_wrap(llvm::Value* value, unsigned bits, bool is_signed);
  llvm::Value* both(llvm::Value* first, llvm::Value* second);

  Parts compute_parts(llvm::Instruction& instruction, llvm::Value* mask);
  llvm::Value* compute_part(llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> operands,
                            llvm::Value* mask);
  llvm::Value* divide(llvm::Instruction& division, llvm::Value* left, llvm::Value* right, llvm::Value* mask);

  const Shapes& shapes_;
  llvm::IRBuilder<>& builder_;
  llvm::DenseMap<const llvm::Value*, WideValue> values_;
};

// Whether compute() must fall back on run_lane_by_lane().
bool needs_lane_by_lane(const llvm::Instruction& instruction);

}  // namespace clbootstrap
