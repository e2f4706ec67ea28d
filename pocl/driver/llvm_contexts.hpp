// An LLVM context keeps every constant and type that it has ever seen. So once enough programs have been
// released, builds move on to a new context, and the old one goes with its last program.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace llvm {
class LLVMContext;
}

namespace clb_driver {

class LlvmContexts {
 public:
  // A `user` is any address that stands for one module.
  void hold(const void* user, llvm::LLVMContext* context);
  // Once the module, if there was any, has been deleted.
  void release(const void* user, size_t bitcode_bytes, const llvm::LLVMContext* current);

  bool is_time_to_renew();
  // `current` must have no module left but those that are held.
  llvm::LLVMContext* renew(llvm::LLVMContext* current);

 private:
  std::mutex mutex_;
  std::map<const void*, llvm::LLVMContext*> held_by_;
  std::map<const llvm::LLVMContext*, size_t> users_;
  size_t released_bytes_ = 0;
};

}  // namespace clb_driver
