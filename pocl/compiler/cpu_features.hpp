// Where kernels are compiled for other features than the CPU's own.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

// With AVX-512BW, LLVM 18 joins two blends of sixteen shorts under a wrong mask; no other release is known to
// be free of that. Its own code generator makes such blends out of shuffles, shifts and masks, so no IR is
// safe from it.
constexpr bool kMayUseAvx512Bw = false;

// After the last inlining, and LLVM's own vectoriser.
void adjust_cpu_features(llvm::Module& module, const llvm::TargetMachine& machine);

}  // namespace clbootstrap
