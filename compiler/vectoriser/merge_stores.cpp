// A work-item's stores to neighbouring elements, such as a pixel's channels, become one store of a vector.
// Alone, each would leave gaps between the lanes, and need an instruction for each lane.
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Module.h>

#include <map>

#include "lanes.hpp"
#include "work_item.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Stores to distinct elements, with no other access between them. They can all move to where the last is.
class StoreRun {
 public:
  bool add(StoreInst& store, ScalarEvolution& evolution) {
    Type* type = store.getValueOperand()->getType();
    int place = 0;
    if (last_ != nullptr) {
      StoreInst* first = stores_.find(0)->second;
      if (first->getValueOperand()->getType() != type) return false;
      const auto distance = getPointersDiff(type, first->getPointerOperand(), type, store.getPointerOperand(),
                                            store.getModule()->getDataLayout(), evolution, /*StrictCheck=*/true);
      if (!distance || stores_.count(*distance) != 0) return false;
      place = *distance;
    }
    last_ = stores_[place] = &store;
    return true;
  }

  void merge_and_clear() {
    constexpr size_t kMostElements = 8;
    const auto stores = std::exchange(stores_, {});
    StoreInst* last = std::exchange(last_, nullptr);
    if (stores.size() < 2 || stores.size() > kMostElements ||
        int64_t{stores.rbegin()->first} - stores.begin()->first + 1 != static_cast<int64_t>(stores.size()))
      return;
    IRBuilder<> builder(last);
    Parts values;
    for (const auto& [place, store] : stores) values.push_back(store->getValueOperand());
    Type* type = FixedVectorType::get(values.front()->getType(), values.size());
    StoreInst* lowest = stores.begin()->second;
    builder.CreateAlignedStore(join_parts(builder, type, values),
                               as_pointer_to(builder, type, lowest->getPointerOperand()), lowest->getAlign());
    for (const auto& [place, store] : stores) store->eraseFromParent();
  }

 private:
  std::map<int, StoreInst*> stores_;
  StoreInst* last_ = nullptr;
};

}  // namespace

void merge_stores(Function& function, FunctionAnalysisManager& analyses) {
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (BasicBlock& block : function) {
    StoreRun run;
    for (Instruction& instruction : block) {
      if (!instruction.mayReadOrWriteMemory()) continue;
      auto* store = dyn_cast<StoreInst>(&instruction);
      const bool is_scalar = store != nullptr && is_plain_access(*store) && !store->getOperand(0)->getType()->isVectorTy();
      if (is_scalar && run.add(*store, evolution)) continue;
      run.merge_and_clear();
      if (is_scalar) run.add(*store, evolution);
    }
    run.merge_and_clear();
  }
}

}  // namespace clbootstrap
