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
  // AVX-512's mask registers bring masked accesses to bytes, and gathers and scatters that are worth using.
  bool has_mask_registers;
  // Whether vector instructions convert between 64-bit integers and floating point.
  bool converts_longs;
  // The cost of multiplying one register of 64-bit integers, in simple instructions.
  double cost_of_long_product;
};

// Returns nothing if the CPU has no vectors. It also sets the kernel's attribute that allows the widest
// vectors.
std::optional<VectorUnit> vector_unit_of(llvm::Function& kernel, const llvm::TargetMachine& machine);

}  // namespace clbootstrap
