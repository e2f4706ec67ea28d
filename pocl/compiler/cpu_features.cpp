#include "cpu_features.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace clbootstrap {
using namespace llvm;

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
  }
}

}  // namespace clbootstrap
