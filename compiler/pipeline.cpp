#include "pipeline.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "cpu_features.hpp"
#include "kernel.hpp"
#include "optimiser.hpp"
#include "passes/passes.hpp"
#include "switches.h"

namespace clbootstrap {
using namespace llvm;

namespace {

enum Stage { kPrepareWorkItem, kFormWorkGroups, kVectorise };

struct FunctionStep : PassInfoMixin<FunctionStep> {
  FunctionStep(Stage stage, const char* label, bool (*change)(Function&, FunctionAnalysisManager&))
      : stage(stage), label(label), change(change) {}

  PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) const {
    const bool wanted = !is_skipped(label) && is_kernel(function);
    return wanted && change(function, analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  // A kernel needs its work-item loops even under -cl-opt-disable.
  static bool isRequired() { return true; }

  Stage stage;
  const char* label;
  bool (*change)(Function&, FunctionAnalysisManager&);
};

std::vector<FunctionStep> all_steps() {
  return {
#define PASS(stage, name, function, kind) {stage, name, function},
#define SWITCH(name)
#include "passes/list.def"
  };
}

FunctionPassManager steps_of(Stage stage) {
  FunctionPassManager passes;
  for (FunctionStep& step : all_steps())
    if (step.stage == stage) passes.addPass(std::move(step));
  return passes;
}

struct UnrollStep : PassInfoMixin<UnrollStep> {
  static PreservedAnalyses run(Loop& loop, LoopAnalysisManager&, LoopStandardAnalysisResults& results,
                               LPMUpdater&) {
    if (!is_skipped("unroll-short-loops")) unroll_if_short(loop, results.SE);
    return PreservedAnalyses::all();
  }
};

void add_unrolling(PassBuilder& builder) {
  builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager& passes, OptimizationLevel) { passes.addPass(UnrollStep()); });
}

}  // namespace

void finish_program(Module& program, bool optimise) {
  if (!is_skipped("protect-shared-memory")) protect_shared_memory(program);
  if (optimise)
    Optimiser(program, machine_for(program).get(), /*vectorise=*/false).run(OptimizationLevel::O2);
}

void optimise_work_item(Module& module, TargetMachine* machine) {
  // PoCL only forbids copying a barrier. It must not come to depend on another condition either.
  if (Function* barrier = module.getFunction(kBarrier)) barrier->setConvergent();
  // Vectors made now would keep the work-item loops scalar.
  Optimiser optimiser(module, machine, /*vectorise=*/false);
  add_unrolling(optimiser.builder());
  ModulePassManager first;
  first.addPass(createModuleToFunctionPassAdaptor(steps_of(kPrepareWorkItem)));
  optimiser.run(std::move(first));
  // A builtin that has been inlined everywhere need not be optimised, or kept.
  for (Function& function : module)
    if (has_prefix(function.getName(), "_Z") && !function.isDeclaration() && function.hasExternalLinkage() &&
        !is_kernel(function))
      function.setLinkage(Function::LinkOnceODRLinkage);
  optimiser.run(OptimizationLevel::O2);
}

void register_pass_names(PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        bool known = false;
        for (FunctionStep& step : all_steps())
          if (name == step.label || (name == "form-work-groups" && step.stage == kFormWorkGroups) ||
              (name == "vectorise" && step.stage == kVectorise)) {
            passes.addPass(std::move(step));
            known = true;
          }
        return known;
      });
}

void optimise_work_group(Module& module, TargetMachine* machine, bool vectorise) {
  Optimiser optimiser(module, machine, vectorise);
  add_unrolling(optimiser.builder());
  optimiser.run(OptimizationLevel::O3);
  if (machine != nullptr) adjust_cpu_features(module, *machine);
  record_stack_need(module);
}

}  // namespace clbootstrap
