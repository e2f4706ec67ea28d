// An LLVM context never frees a constant or a type. So once enough programs have been released, builds move
// to a new context, and the old one is deleted with its last program.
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
  // `user` is any address that identifies one module.
  void hold(const void* user, llvm::LLVMContext* context);
  // Call this after the module, if there was one, has been deleted.
  void release(const void* user, size_t bitcode_bytes, const llvm::LLVMContext* current);

  bool is_time_to_renew();
  // All modules that remain in `current` must have been registered with hold().
  llvm::LLVMContext* renew(llvm::LLVMContext* current);

 private:
  std::mutex mutex_;
  std::map<const void*, llvm::LLVMContext*> held_by_;
  std::map<const llvm::LLVMContext*, size_t> users_;
  size_t released_bytes_ = 0;
};

}  // namespace clb_driver
