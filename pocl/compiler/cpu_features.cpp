#include "cpu_features.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace clbootstrap {
using namespace llvm;

namespace {

// With AVX-512 but not AVX-512BW, LLVM 21 aborts on a comparison of sixteen halves. Their floats compare the
// same.
void compare_halves_as_floats(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!isa<FCmpInst>(instruction)) continue;
    Type* type = instruction.getOperand(0)->getType();
    if (!type->isVectorTy() || !type->getScalarType()->isHalfTy()) continue;
    IRBuilder<> builder(&instruction);
    for (Use& operand : instruction.operands())
      operand.set(builder.CreateFPExt(operand.get(), type->getWithNewType(builder.getFloatTy())));
  }
}

}  // namespace

void adjust_cpu_features(Module& module, const TargetMachine& machine) {
  if (!machine.getTargetTriple().isX86()) return;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const Attribute own = function.getFnAttribute("target-features");
    std::string features = (own.isValid() ? own.getValueAsString() : machine.getTargetFeatureString()).str();
    // LLVM otherwise breaks our gathers up again, for most CPUs with AVX2.
    features += features.empty() ? "+fast-gather" : ",+fast-gather";
    if (!kMayUseAvx512Bw) features += ",-avx512bw";
    function.addFnAttr("target-features", features);
    if (LLVM_VERSION_MAJOR >= 20) compare_halves_as_floats(function);
  }
}

}  // namespace clbootstrap
