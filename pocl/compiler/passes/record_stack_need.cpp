// Records in the kernel's object file how much stack a work-group needs, so that kernel_stack.cpp can provide
// it.
//
// Legal because the sum over all functions is an upper bound: OpenCL has no recursion. It must run last, when
// no alloca changes any more.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "../kernel.hpp"
#include "../kernel_stack.h"
#include "../private_memory.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Assumes that every value is spilled twice, because code generation may split it.
uint64_t most_spilled_bytes(const Function& function) {
  const DataLayout& layout = function.getParent()->getDataLayout();
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(function))
    if (instruction.getType()->isSized()) bytes += 2 * layout.getTypeAllocSize(instruction.getType());
  return bytes;
}

}  // namespace

void record_stack_need(Module& module) {
  LLVMContext& context = module.getContext();
  uint64_t fixed = 0;
  for (Function& function : module) {
    const uint64_t frame = frame_bytes(function);
    fixed = SaturatingAdd(fixed, SaturatingAdd(frame, most_spilled_bytes(function)));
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
