// Finds the kernel library's function for a builtin that is named as on the SPIR target.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

namespace clb_spirv {

// `fract` for `_Z5fractfPU3AS1f`. A name that is not mangled stays as it is.
llvm::StringRef unmangled_name(llvm::StringRef name);

class BuiltinIndex {
 public:
  explicit BuiltinIndex(const llvm::Module& library);

  // Returns null if the library has no such builtin.
  const llvm::Function* find(llvm::StringRef mangled) const;

 private:
  llvm::StringMap<llvm::SmallVector<const llvm::Function*, 4>> overloads_;
};

}  // namespace clb_spirv
