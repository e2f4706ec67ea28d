// LLVM's pass builder for one module, with the analyses that its passes need.
#pragma once

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "passes/passes.hpp"
#include "switches.h"

namespace clbootstrap {

// The CPU and its features are attributes of each function.
inline std::unique_ptr<llvm::TargetMachine> machine_for(const llvm::Module& module) {
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr) return nullptr;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), "", "", llvm::TargetOptions(), llvm::Reloc::PIC_));
}

class Optimiser {
 public:
  Optimiser(llvm::Module& module, llvm::TargetMachine* machine, bool vectorise)
      : module_(module), builder_(machine, tuning(vectorise), {}, &callbacks_) {
    if (!is_skipped("guard-vector-loops")) guard_vector_loops(module, callbacks_);
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(call_graph_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, call_graph_, modules_);
  }

  llvm::PassBuilder& builder() { return builder_; }
  llvm::PassInstrumentationCallbacks& callbacks() { return callbacks_; }
  llvm::FunctionAnalysisManager& analyses() { return functions_; }
  void run(llvm::ModulePassManager passes) { passes.run(module_, modules_); }
  void run(llvm::OptimizationLevel level) { run(builder_.buildPerModuleDefaultPipeline(level)); }

 private:
  static llvm::PipelineTuningOptions tuning(bool vectorise) {
    llvm::PipelineTuningOptions options;
    options.LoopVectorization = options.SLPVectorization = options.LoopInterleaving = vectorise;
    // Unrolled, a short work-item loop would be lost to the loop vectoriser.
    options.LoopUnrolling = false;
    return options;
  }

  llvm::Module& module_;
  llvm::PassInstrumentationCallbacks callbacks_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager call_graph_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace clbootstrap
