#include "llvm_contexts.hpp"

#include <llvm/IR/LLVMContext.h>

namespace clb_driver {

void LlvmContexts::hold(const void* user, llvm::LLVMContext* context) {
  const std::lock_guard<std::mutex> guard(mutex_);
  held_by_[user] = context;
  ++users_[context];
}

void LlvmContexts::release(const void* user, size_t bitcode_bytes, const llvm::LLVMContext* current) {
  // Even a failed build leaves some garbage in the context.
  constexpr size_t kMinBytes = 2048;
  const std::lock_guard<std::mutex> guard(mutex_);
  const auto held = held_by_.extract(user);
  if (held.empty()) return;
  llvm::LLVMContext* context = held.mapped();
  if (context == current) released_bytes_ += std::max(bitcode_bytes, kMinBytes);
  if (--users_[context] > 0) return;
  users_.erase(context);
  if (context != current) delete context;
}

bool LlvmContexts::is_time_to_renew() {
  // The garbage can be twenty times the size of the bitcode. Renewing has a cost too: the next build reads
  // the builtins again.
  constexpr size_t kMaxReleasedBytes = size_t{128} << 10;
  const std::lock_guard<std::mutex> guard(mutex_);
  return released_bytes_ > kMaxReleasedBytes;
}

llvm::LLVMContext* LlvmContexts::renew(llvm::LLVMContext* current) {
  const std::lock_guard<std::mutex> guard(mutex_);
  auto* next = new llvm::LLVMContext;
  next->setDiagnosticHandlerCallBack(current->getDiagnosticHandlerCallBack(),
                                     current->getDiagnosticContext());
  if (users_.count(current) == 0) delete current;
  released_bytes_ = 0;
  return next;
}

}  // namespace clb_driver
