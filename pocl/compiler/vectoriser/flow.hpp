// Linearises control flow: finds the order in which vector code runs a function's blocks, and which lanes are
// active in each.
//
// The blocks form a tree, much like that of their dominators. A node runs first, and then each of its
// children that any lane has arrived at. A whole loop is one node, whose children are the blocks that follow
// it.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <deque>

namespace clbootstrap {

// Which of the lanes that ran a node's parent reach the node.
enum class Arrival { kNone, kAll, kAllOrNone, kSome };

struct FlowNode {
  // A loop's header has two nodes: that of the loop, and its own, which is the loop's `body`.
  llvm::BasicBlock* block = nullptr;
  llvm::Loop* loop = nullptr;
  FlowNode* body = nullptr;
  FlowNode* parent = nullptr;
  llvm::SmallVector<FlowNode*, 2> children = {};

  Arrival arrival = Arrival::kAll;
  // Lanes may arrive by different edges, or after different numbers of iterations, so PHI nodes need a blend.
  bool needs_blend = false;
  // Lanes may leave the block, or the loop, in different ways.
  bool divergent = false;
};

// Whether __builtin_expect, in the program or in a builtin, marks the block as unlikely.
bool is_unlikely_block(const llvm::BasicBlock& block);

class Flow {
 public:
  // The function must be reducible, and its loops must be in LoopSimplify and LCSSA form.
  explicit Flow(llvm::Function& function);

  // Computes the nodes' last three fields, given the blocks whose branch may diverge.
  void diverge_at(const llvm::SmallPtrSetImpl<const llvm::BasicBlock*>& divergent_branches);

  const FlowNode& root() const { return nodes_.front(); }
  const FlowNode& node_of(const llvm::BasicBlock* block) const { return *of_block_.lookup(block); }
  const FlowNode& node_of(const llvm::Loop* loop) const { return *of_loop_.lookup(loop); }
  const llvm::LoopInfo& loops() const { return loops_; }
  // Returns the blocks in the order in which they run. Each value is defined before it is used, except along
  // a back edge.
  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }

 private:
  class Search;

  FlowNode* node_around(llvm::BasicBlock* block, const llvm::Loop* level) const;
  void list_blocks(FlowNode& node);
  void find_whether_divergent(FlowNode& loop);
  void find_arrival(FlowNode& node);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::deque<FlowNode> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, FlowNode*> of_block_;
  llvm::DenseMap<const llvm::Loop*, FlowNode*> of_loop_;
  llvm::DenseMap<const llvm::BasicBlock*, size_t> position_;
  llvm::SmallVector<llvm::BasicBlock*, 32> blocks_;
};

}  // namespace clbootstrap
