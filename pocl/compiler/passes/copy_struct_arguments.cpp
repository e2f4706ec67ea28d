// Gives each work-item its own copy of a struct that is passed by value and may be changed. Otherwise the
// whole work-group would share the one that the runtime passes.
//
// Legal because that is what passing by value means. A struct that is only read needs no copy.
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "../private_memory.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

bool copy_struct_arguments(Function& kernel, FunctionAnalysisManager&) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  bool changed = false;
  for (Argument& argument : kernel.args()) {
    if (!argument.hasByValAttr() || !uses_of(argument).written) continue;
    Type* type = argument.getParamByValType();
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    AllocaInst* copy = builder.CreateAlloca(type, nullptr, argument.getName() + ".own");
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(builder.CreatePointerBitCastOrAddrSpaceCast(copy, argument.getType()));
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         layout.getTypeAllocSize(type));
    // LLVM may have found that the struct is never read.
    argument.removeAttr(Attribute::WriteOnly);
    argument.removeAttr(Attribute::ReadNone);
    changed = true;
  }
  return changed;
}

}  // namespace clbootstrap
