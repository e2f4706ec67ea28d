// Merges a work-item's accesses to neighbouring elements, such as a pixel's channels, into one access to a
// vector. Separately, each would leave gaps between the lanes, or need its own gather.
//
// Legal because loads move up past no store, and stores move down past no other access but those of their
// run.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Module.h>

#include <map>

#include "lanes.hpp"
#include "rewrites.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

using Members = SmallVector<Instruction*, 8>;

void merge_neighbours(const Members& members) {
  const auto by_position = [](const Instruction* first, const Instruction* second) {
    return first->comesBefore(second);
  };
  const auto [first, last] = std::minmax_element(members.begin(), members.end(), by_position);
  const bool loads = isa<LoadInst>(*first);
  const auto* place = loads ? first : last;
  IRBuilder<> builder(*place);
  Type* element = getLoadStoreType(*place);
  Type* type = FixedVectorType::get(element, members.size());
  Value* address = builder.CreateGEP(element, getLoadStorePointerOperand(*place),
                                     builder.getInt64(members.begin() - place));
  const Align align = getLoadStoreAlignment(members.front());
  if (loads) {
    Value* whole = builder.CreateAlignedLoad(type, address, align);
    for (unsigned part = 0; part < members.size(); ++part)
      members[part]->replaceAllUsesWith(part_of(builder, whole, part));
  } else {
    Parts values;
    for (const Instruction* store : members) values.push_back(store->getOperand(0));
    builder.CreateAlignedStore(join_parts(builder, type, values), address, align);
  }
  for (Instruction* member : members) member->eraseFromParent();
}

// Loads, or stores, of distinct elements at known distances.
class AccessRun {
 public:
  AccessRun(Instruction& first, size_t most) : members_{{0, &first}}, most_(most) {}

  bool add(Instruction& access, ScalarEvolution& evolution) {
    Instruction* first = members_.find(0)->second;
    if (!first->isSameOperationAs(&access, Instruction::CompareIgnoringAlignment)) return false;
    const auto* bytes =
        dyn_cast<SCEVConstant>(evolution.getMinusSCEV(evolution.getSCEV(getLoadStorePointerOperand(&access)),
                                                      evolution.getSCEV(getLoadStorePointerOperand(first))));
    if (bytes == nullptr || !bytes->getAPInt().isSignedIntN(24)) return false;
    const auto distance = static_cast<int>(bytes->getAPInt().getSExtValue());
    const auto each =
        static_cast<int>(access.getModule()->getDataLayout().getTypeAllocSize(getLoadStoreType(first)));
    return distance % each == 0 && members_.emplace(distance / each, &access).second;
  }

  void list_neighbours(std::vector<Members>& lists) const {
    std::optional<int> expected;
    for (const auto& [place, access] : members_) {
      if (place != expected || lists.back().size() == most_) lists.emplace_back();
      lists.back().push_back(access);
      expected = place + 1;
    }
  }

 private:
  std::map<int, Instruction*> members_;
  size_t most_;
};

// Merges no more elements than lie between two lanes' addresses.
size_t most_to_merge(Instruction& access, const Shapes& shapes) {
  if (!is_plain_access(access) || getLoadStoreType(&access)->isVectorTy()) return 0;
  const uint64_t bytes = access.getModule()->getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
  const Shape address = shapes[getLoadStorePointerOperand(&access)];
  if (address.is_varying()) return 4;
  const uint64_t between = APInt(64, address.stride).abs().getZExtValue() / bytes;
  return between <= 8 ? between : 4;
}

}  // namespace

void merge_accesses(Function& function, const Shapes& shapes, FunctionAnalysisManager& analyses) {
  constexpr size_t kMaxOpenRuns = 16;
  analyses.invalidate(function, PreservedAnalyses::none());
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  std::vector<Members> lists;
  for (BasicBlock& block : function) {
    std::vector<AccessRun> runs;
    bool storing = false;
    const auto close_runs = [&] {
      for (const AccessRun& run : std::exchange(runs, {})) run.list_neighbours(lists);
    };
    for (Instruction& instruction : block) {
      if (!instruction.mayReadOrWriteMemory() || is_prefetch(instruction)) continue;
      const size_t most = most_to_merge(instruction, shapes);
      if (most > 1 && any_of(runs, [&](AccessRun& run) { return run.add(instruction, evolution); })) continue;
      if (storing || instruction.mayWriteToMemory() || runs.size() == kMaxOpenRuns) close_runs();
      storing = instruction.mayWriteToMemory();
      if (most > 1) runs.emplace_back(instruction, most);
    }
    close_runs();
  }
  for (const Members& members : lists)
    if (members.size() > 1) merge_neighbours(members);
  analyses.invalidate(function, PreservedAnalyses::none());
}

}  // namespace clbootstrap
