// Shape analysis: finds whether each value is uniform, strided or varying across the lanes, and so which
// branches may diverge. speculation.cpp has the members that decide what to speculate on.
#pragma once

#include "flow.hpp"
#include "work_item.hpp"

namespace clbootstrap {

// Unless it is varying, the value in each active lane is some base + lane * stride, modulo its type's range.
struct Shape {
  enum Kind {
    kExact,
    // The next two hold only if a run-time check says so. kUnlessWrapped fails where an index wraps around.
    // kLikely also fails where one is clamped, as at the edge of an image.
    kUnlessWrapped,
    kLikely,
    kVarying,
  };
  Kind kind = kVarying;
  int64_t stride = 0;
  // This many low bits of the base are known to be zero.
  unsigned zero_bits = 0;

  bool is_uniform() const { return kind == kExact && stride == 0; }
  bool is_varying() const { return kind == kVarying; }
};

// Whether it is a select, a minimum, a maximum or an absolute value.
bool is_select_like(const llvm::Instruction& instruction);

// Whether the operations that `is_followed` accepts unfold to a small tree below `root`. Where each value is
// used twice, a walk through them takes exponential time.
bool is_small_tree(const llvm::Value* root, llvm::function_ref<bool(const llvm::Value*)> is_followed);

class Shapes {
 public:
  // The ID of the first lane must be a multiple of `width`. This also marks the divergent branches in `flow`.
  Shapes(const WorkItem& item, Flow& flow, unsigned width);

  Shape operator[](const llvm::Value* value) const;
  unsigned width() const { return width_; }

  // Whether the lanes of a strided value are sure to agree in all bits from `bit` up.
  bool stays_below(const Shape& shape, unsigned bit) const;
  // Whether an operation that promises not to overflow can be extended by extending its operands.
  bool extends_by_operands(const llvm::Value* value, bool is_signed) const;
  // Returns the operand that a select-like instruction is assumed to yield.
  unsigned likely_operand(const llvm::Instruction& choice) const;

  // Whether no side effect precedes the instruction, so that the work-items can still be restarted in scalar
  // code.
  bool can_fall_back(const llvm::Instruction& at) const { return before_effects_.contains(&at); }
  // Whether the block's branch is speculated to be uniform. If a run-time check finds that it diverges, the
  // work-items fall back to scalar code.
  bool is_speculated_uniform(const llvm::BasicBlock* branch_block) const {
    return speculated_branches_.contains(branch_block);
  }
  // Whether a speculated branch is a border test such as "x > 0", which diverges once in every row.
  bool speculates_on_border_test() const;
  // Whether the load is speculated to give all lanes the same value.
  bool is_speculated_uniform(const llvm::Instruction& load) const;

 private:
  void find_instructions_before_effects();
  bool update_shapes();
  bool update_branches();
  bool is_worth_speculating(const llvm::BranchInst& branch) const;
  bool compares_global_id(const llvm::Value* condition) const;
  bool depends_on_loaded_input(const llvm::Value* value, int depth) const;

  Shape shape_of(const llvm::Instruction& instruction) const;
  Shape of_phi(const llvm::PHINode& phi) const;
  Shape of_arithmetic(const llvm::BinaryOperator& operation) const;
  Shape of_bit_field(const llvm::BinaryOperator& operation) const;
  Shape of_address(const llvm::GetElementPtrInst& address) const;
  Shape of_extension(const llvm::Value* value, bool is_signed) const;
  Shape of_select_like(const llvm::Instruction& choice) const;

  const WorkItem& item_;
  Flow& flow_;
  const llvm::DataLayout& layout_;
  unsigned width_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::SmallPtrSet<const llvm::Instruction*, 32> before_effects_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> divergent_branches_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> speculated_branches_;
};

}  // namespace clbootstrap
