// How each value of a work-item differs from one lane to the next, and so which branches may part the lanes.
#pragma once

#include "flow.hpp"
#include "work_item.hpp"

namespace clbootstrap {

// Unless it is varying, the value in each active lane is some base + lane * stride, modulo its type's range.
struct Shape {
  enum Kind {
    kExact,
    // These hold only if a test at run time says so. The first fails where an index wraps around, and the
    // second also where one is clamped, as at the edge of an image.
    kUnlessWrapped,
    kLikely,
    kVarying,
  };
  Kind kind = kVarying;
  int64_t stride = 0;
  // So many of the base's lowest bits are zero.
  unsigned zeros = 0;

  bool is_uniform() const { return kind == kExact && stride == 0; }
  bool is_varying() const { return kind == kVarying; }
};

// A select, a minimum, a maximum or an absolute value.
bool is_choice(const llvm::Instruction& instruction);

class Shapes {
 public:
  // The ID of the first lane is a multiple of `width`. Leaves `flow` with the branches that diverge.
  Shapes(const WorkItem& item, Flow& flow, unsigned width);

  Shape operator[](const llvm::Value* value) const;
  unsigned width() const { return width_; }

  // Whether the lanes of a strided value are sure to agree in all bits from `bit` up.
  bool stays_below(const Shape& shape, unsigned bit) const;
  // Whether an operation that promises not to overflow can be extended by extending its operands.
  bool extends_by_operands(const llvm::Value* value, bool is_signed) const;
  // Which operand of a choice is taken to be its result.
  unsigned likely_operand(const llvm::Instruction& choice) const;

  // Nothing has been written that would show if the work-items were now run again, one at a time.
  bool can_start_again(const llvm::Instruction& at) const { return before_effects_.contains(&at); }
  // A branch that seldom parts the lanes. It counts as uniform, and if it does part them, they start again.
  bool is_bet_on(const llvm::BasicBlock* fork) const { return bets_.contains(fork); }
  // Whether one of those is like "x > 0", which is lost in every row.
  bool bets_on_a_border() const;
  // Likewise, a load whose lanes seldom differ.
  bool is_bet_on(const llvm::Instruction& load) const;

 private:
  void find_instructions_before_effects();
  bool update_shapes();
  bool update_forks();
  bool is_worth_a_bet(const llvm::BranchInst& branch) const;
  bool compares_global_id(const llvm::Value* condition) const;
  bool comes_from_outside(const llvm::Value* value, int depth) const;

  Shape shape_of(const llvm::Instruction& instruction) const;
  Shape of_phi(const llvm::PHINode& phi) const;
  Shape of_arithmetic(const llvm::BinaryOperator& operation) const;
  Shape of_bit_field(const llvm::BinaryOperator& operation) const;
  Shape of_address(const llvm::GetElementPtrInst& address) const;
  Shape of_extension(const llvm::Value* value, bool is_signed) const;
  Shape of_choice(const llvm::Instruction& choice) const;

  const WorkItem& item_;
  Flow& flow_;
  const llvm::DataLayout& layout_;
  unsigned width_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::SmallPtrSet<const llvm::Instruction*, 32> before_effects_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> forks_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> bets_;
};

}  // namespace clbootstrap
