// Adjusts the target features that kernels are compiled for.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// With AVX-512BW, LLVM 18 merges two blends of sixteen shorts under a wrong mask, and no other release is
// known to be free of that bug. The code generator forms such blends from shuffles, shifts and masks, so no
// IR is safe from it.
constexpr bool kMayUseAvx512Bw = false;

// Call this after the last inlining, and after LLVM's own vectorisers.
void adjust_cpu_features(llvm::Module& module, const llvm::TargetMachine& machine);

}  // namespace clbootstrap
