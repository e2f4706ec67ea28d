// What the vectoriser needs to know of the CPU. All of it comes from LLVM's description of the target.
#pragma once

#include <optional>

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace clbootstrap {

struct VectorUnit {
  unsigned bits;
  unsigned registers;
  // AVX has loads and stores of whole words under a mask, and AVX2 gathers them. SSE and NEON have neither.
  bool has_masked_accesses;
  // With AVX-512's come masked accesses to bytes, and gathers and scatters that are worth using.
  bool has_mask_registers;
  // Between 64-bit integers and floating point.
  bool converts_longs;
  // For each register, in simple instructions.
  double cost_of_long_product;
};

// Nothing if the CPU has no vectors. It also lets the kernel use the widest that there are.
std::optional<VectorUnit> vector_unit_of(llvm::Function& kernel, const llvm::TargetMachine& machine);

}  // namespace clbootstrap
