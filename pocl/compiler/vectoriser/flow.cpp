#include "flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/ProfDataUtils.h>

namespace clbootstrap {
using namespace llvm;

namespace {

using Edge = std::pair<BasicBlock*, BasicBlock*>;

SmallVector<Edge, 4> edges_from(const FlowNode& node) {
  SmallVector<Edge, 4> edges;
  if (node.loop != nullptr)
    node.loop->getExitEdges(edges);
  else
    for (BasicBlock* next : successors(node.block)) edges.emplace_back(node.block, next);
  return edges;
}

}  // namespace

bool is_unlikely_block(const BasicBlock& block) {
  const BasicBlock* before = block.getSinglePredecessor();
  uint64_t first = 0;
  uint64_t second = 0;
  if (before == nullptr || !isa<BranchInst>(before->getTerminator()) ||
      !extractBranchWeights(*before->getTerminator(), first, second))
    return false;
  return before->getTerminator()->getSuccessor(0) == &block ? first * 100 < second : second * 100 < first;
}

// Finds which of a node's lanes reach the edges into `goal`, within one iteration of the enclosing loop.
class Flow::Search {
 public:
  struct Outcome {
    Arrival arrival = Arrival::kNone;
    // The one block that lanes can arrive from; null if there are several.
    const BasicBlock* only_from = nullptr;
    bool needs_blend = false;
  };

  // Given `from`, only the edge from that block counts.
  Search(const Flow& flow, const Loop* level, const BasicBlock* goal, const BasicBlock* from = nullptr)
      : flow_(flow), level_(level), goal_(goal), from_(from) {
    for (const BasicBlock* before : predecessors(goal))
      last_ = std::max(last_, flow.position_.lookup(before));
  }

  Outcome from(const FlowNode& node) {
    if (const auto known = known_.find(&node); known != known_.end()) return known->second;
    Outcome outcome;
    bool always = true;
    bool split = false;
    for (const Edge& edge : edges_from(node)) {
      const Outcome next = along(edge);
      always &= next.arrival == Arrival::kAll;
      if (next.arrival == Arrival::kNone) continue;
      split |= next.arrival == Arrival::kSome;
      if (outcome.arrival == Arrival::kNone) {
        outcome = next;
      } else if (next.only_from == nullptr || next.only_from != outcome.only_from) {
        outcome.only_from = nullptr;
        outcome.needs_blend |= next.needs_blend || node.divergent;
      }
    }
    if (outcome.arrival != Arrival::kNone)
      outcome.arrival = always                    ? Arrival::kAll
                        : split || node.divergent ? Arrival::kSome
                                                  : Arrival::kAllOrNone;
    return known_[&node] = outcome;
  }

 private:
  Outcome along(const Edge& edge) {
    const auto [source, target] = edge;
    if (target == goal_ && (from_ == nullptr || source == from_)) return {Arrival::kAll, source};
    const bool ends_trip = level_ != nullptr && (target == level_->getHeader() || !level_->contains(target));
    if (ends_trip || flow_.position_.lookup(target) > last_) return {};
    return from(*flow_.node_around(target, level_));
  }

  const Flow& flow_;
  const Loop* level_;
  const BasicBlock* goal_;
  const BasicBlock* from_;
  size_t last_ = 0;
  DenseMap<const FlowNode*, Outcome> known_;
};

Flow::Flow(Function& function) : dominators_(function), loops_(dominators_) {
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    position_[block] = nodes_.size();
    FlowNode* node = of_block_[block] = &nodes_.emplace_back(FlowNode{block});
    Loop* level = loops_.getLoopFor(block);
    if (loops_.isLoopHeader(block)) {
      node = of_loop_[level] = &nodes_.emplace_back(FlowNode{block, level, node});
      level = level->getParentLoop();
    }
    if (block->isEntryBlock()) continue;
    node->parent = node_around(dominators_.getNode(block)->getIDom()->getBlock(), level);
    node->parent->children.push_back(node);
  }
  list_blocks(nodes_.front());
}

// The node that holds `block`, among those that lie directly in `level`.
FlowNode* Flow::node_around(BasicBlock* block, const Loop* level) const {
  const Loop* loop = loops_.getLoopFor(block);
  if (loop == level) return of_block_.lookup(block);
  while (loop->getParentLoop() != level) loop = loop->getParentLoop();
  return of_loop_.lookup(loop);
}

void Flow::list_blocks(FlowNode& node) {
  if (node.loop != nullptr) {
    list_blocks(*node.body);
  } else {
    blocks_.push_back(node.block);
    // The arms of a branch come first, in its own order. Nothing else leads to them.
    for (const BasicBlock* arm : reverse(to_vector<2>(successors(node.block))))
      if (arm->getSinglePredecessor() != nullptr)
        std::stable_partition(node.children.begin(), node.children.end(),
                              [&](const FlowNode* child) { return child->block == arm; });
  }
  for (FlowNode* child : node.children) list_blocks(*child);
}

void Flow::diverge_at(const SmallPtrSetImpl<const BasicBlock*>& divergent_branches) {
  // Backwards, so that inner loops come first.
  for (FlowNode& node : nodes_)
    if (node.loop == nullptr) node.divergent = divergent_branches.contains(node.block);
  for (FlowNode& node : reverse(nodes_))
    if (node.loop != nullptr) find_whether_divergent(node);
  for (FlowNode& node : nodes_)
    if (node.parent != nullptr) find_arrival(node);
}

void Flow::find_whether_divergent(FlowNode& loop) {
  SmallVector<Edge, 4> ends = edges_from(loop);
  ends.emplace_back(loop.loop->getLoopLatch(), loop.block);
  loop.divergent = any_of(ends, [&](const Edge& end) {
    return Search(*this, loop.loop, end.second, end.first).from(*loop.body).arrival == Arrival::kSome;
  });
}

void Flow::find_arrival(FlowNode& node) {
  // A loop follows its preheader.
  if (node.loop != nullptr) return;
  const Loop* level = loops_.getLoopFor(node.block);
  const Search::Outcome outcome = Search(*this, level, node.block).from(*node.parent);
  node.arrival = outcome.arrival;
  node.needs_blend = outcome.needs_blend;
  for (const BasicBlock* before : predecessors(node.block))
    for (const Loop* left = loops_.getLoopFor(before); left != level; left = left->getParentLoop())
      node.needs_blend |= node_of(left).divergent;
}

}  // namespace clbootstrap
