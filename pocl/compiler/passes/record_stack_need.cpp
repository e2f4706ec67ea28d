// Records in the kernel's library how much stack a work-group takes, for kernel_stack.cpp to provide.
//
// The sum over all functions is enough, because OpenCL has no recursion. It runs last, when no alloca
// changes.
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "../kernel_stack.h"
#include "../private_memory.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

void record_stack_need(Module& module) {
  LLVMContext& context = module.getContext();
  uint64_t fixed = 0;
  for (Function& function : module) {
    const uint64_t frame = frame_bytes(function);
    fixed = SaturatingAdd(fixed, frame);
    // The runtime will refuse to call it, and LLVM might abort over it.
    if (frame > CLBOOTSTRAP_STACK_LIMIT) {
      function.dropAllReferences();
      IRBuilder<>(BasicBlock::Create(context, "", &function)).CreateUnreachable();
    }
  }
  Constant* bytes =
      ConstantDataArray::get(context, ArrayRef<uint64_t>{fixed, dynamic_bytes_per_item(module)});
  auto* record = cast<GlobalVariable>(module.getOrInsertGlobal(CLBOOTSTRAP_STACK_SYMBOL, bytes->getType()));
  record->setConstant(true);
  record->setInitializer(bytes);
}

}  // namespace clbootstrap
