// Compiles a kernel for the formats of the images, and for the samplers, that it is launched with. The kernel
// library otherwise decides between all formats at each read and write, in code too long to vectorise.
//
// Legal because the facts are part of the name under which the runtime keeps the code, and the description of
// an image does not change while a kernel runs.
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

// Returns whether nothing but loads is left.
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

// LLVM keeps a private copy of the description in registers, and folds what is constant in it.
void read_from_copy(Argument& image, ArrayRef<clbootstrap_fact> facts) {
  IRBuilder<> builder(&image.getParent()->getEntryBlock().front());
  const unsigned bytes = facts.front().bytes;
  AllocaInst* copy = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  copy->setAlignment(Align(16));
  image.replaceAllUsesWith(builder.CreatePointerCast(copy, image.getType()));
  builder.CreateMemCpy(copy, copy->getAlign(), &image, Align(4), bytes);
  for (const clbootstrap_fact& fact : facts) {
    Value* field = builder.CreateConstInBoundsGEP2_32(copy->getAllocatedType(), copy, 0, fact.offset);
    Value* value = builder.getInt32(fact.value);
    if (fact.is_least != 0)
      value = builder.CreateBinaryIntrinsic(Intrinsic::smax, builder.CreateLoad(builder.getInt32Ty(), field),
                                            value);
    builder.CreateStore(value, field);
  }
}

}  // namespace

bool fix_image_formats(Function& kernel, FunctionAnalysisManager&) {
  const std::vector<clbootstrap_fact> all_facts = launch_facts_of(kernel);
  if (all_facts.empty() || kernel.hasOptNone()) return false;
  // Samplers first: they prune what is inlined for the images.
  for (const clbootstrap_fact& fact : all_facts)
    if (Argument* sampler = kernel.getArg(fact.argument);
        fact.bytes == 0 && sampler->getType()->isPointerTy())
      sampler->replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(size_type(*kernel.getParent()), fact.value), sampler->getType()));
  for (Argument& image : kernel.args()) {
    SmallVector<clbootstrap_fact, 8> facts;
    copy_if(all_facts, std::back_inserter(facts), [&](const clbootstrap_fact& fact) {
      return fact.argument == image.getArgNo() && fact.bytes != 0;
    });
    if (!facts.empty() && image.getType()->isPointerTy() && inline_users_of(image))
      read_from_copy(image, facts);
  }
  return true;
}

}  // namespace clbootstrap
