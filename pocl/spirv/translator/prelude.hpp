// Comes before the translator's sources, which are compiled unchanged.
#pragma once

// LLVM's inline functions are shared with the rest of the library, so they are read before assertions go on.
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Debug.h>

namespace llvm::cl {

// Stands in for cl::opt. LLVM aborts if an option is registered twice, as it would be where a shared LLVM
// also serves another driver's copy of the translator.
template <class Value, bool = false>
class FixedOption {
 public:
  template <class... Settings>
  explicit FixedOption(const Settings&... settings) {
    (take(settings), ...);
  }
  operator Value() const { return value_; }  // NOLINT(google-explicit-constructor)

 private:
  void take(const initializer<Value>& initial) { value_ = initial.Init; }
  template <class Other>
  void take(const Other&) {}

  Value value_{};
};

}  // namespace llvm::cl

#define opt FixedOption  // NOLINT(readability-identifier-naming)

// Most of the translator's checks of its input are assertions.
#undef NDEBUG
#include <cassert>
#define _SPIRVDBG false  // NOLINT(bugprone-reserved-identifier)
