// Specialises a kernel for the image formats and the samplers that it is launched with. The builtins
// otherwise branch over all formats at each read and write, in code too long to vectorise.
//
// Legal because these constants are part of the key under which the driver caches the code, and an image's
// descriptor does not change while a kernel runs.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "../kernel.hpp"
#include "../launch.h"
#include "../private_memory.hpp"
#include "../vectoriser/lanes.hpp"
#include "passes.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

// Inlines the calls that take the image. Returns whether its only remaining uses are loads.
bool inline_users_of(Argument& image) {
  // A program may not be recursive, but it must not hang the compiler if it is.
  constexpr int kDeepestCall = 16;
  for (int depth = 0; depth < kDeepestCall; ++depth) {
    SmallSetVector<CallInst*, 8> calls;
    SmallVector<Value*, 8> pending = {&image};
    while (!pending.empty())
      for (User* user : pending.pop_back_val()->users()) {
        if (isa<BitCastInst, AddrSpaceCastInst>(user)) pending.push_back(user);
        if (auto* call = dyn_cast<CallInst>(user)) calls.insert(call);
      }
    if (calls.empty()) {
      const PointerUses uses = uses_of(image);
      return !uses.escapes && !uses.written;
    }
    for (CallInst* call : calls) {
      InlineFunctionInfo unused;
      if (!InlineFunction(*call, unused).isSuccess()) return false;
    }
  }
  return false;
}

// Makes the kernel read a private copy of the descriptor, with the known fields overwritten. LLVM then
// promotes the copy to registers, and folds those fields.
void read_from_copy(Argument& image, ArrayRef<clbootstrap_launch_constant> constants) {
  IRBuilder<> builder(&image.getParent()->getEntryBlock().front());
  const unsigned bytes = constants.front().bytes;
  AllocaInst* copy = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  copy->setAlignment(Align(16));
  image.replaceAllUsesWith(builder.CreatePointerCast(copy, image.getType()));
  builder.CreateMemCpy(copy, copy->getAlign(), &image, Align(4), bytes);
  for (const clbootstrap_launch_constant& known : constants) {
    Value* field = builder.CreateConstInBoundsGEP2_32(copy->getAllocatedType(), copy, 0, known.offset);
    Value* value = builder.getInt32(known.value);
    if (known.is_lower_bound != 0)
      value = builder.CreateBinaryIntrinsic(Intrinsic::smax, builder.CreateLoad(builder.getInt32Ty(), field),
                                            value);
    builder.CreateStore(value, field);
  }
}

}  // namespace

bool fix_image_formats(Function& kernel, FunctionAnalysisManager&) {
  const std::vector<clbootstrap_launch_constant> all_constants = launch_constants_of(kernel);
  if (all_constants.empty() || kernel.hasOptNone()) return false;
  // Samplers first: they prune what is inlined for the images.
  for (const clbootstrap_launch_constant& known : all_constants)
    if (Argument* sampler = kernel.getArg(known.argument);
        known.bytes == 0 && sampler->getType()->isPointerTy())
      sampler->replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(size_type(*kernel.getParent()), known.value), sampler->getType()));
  for (Argument& image : kernel.args()) {
    SmallVector<clbootstrap_launch_constant, 8> constants;
    copy_if(all_constants, std::back_inserter(constants), [&](const clbootstrap_launch_constant& known) {
      return known.argument == image.getArgNo() && known.bytes != 0;
    });
    if (!constants.empty() && image.getType()->isPointerTy() && inline_users_of(image))
      read_from_copy(image, constants);
  }
  return true;
}

}  // namespace clbootstrap
