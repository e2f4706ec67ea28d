#include "pipeline.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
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
  for (const FunctionStep& step : all_steps())
    if (step.stage == stage) passes.addPass(FunctionStep(step));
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

// As where a program includes a large library of its own.
bool is_mostly_unused(Module& program) {
  constexpr size_t kLeastUnusedInstructions = 20000;
  SmallSetVector<Function*, 32> used;
  for (Function& function : program)
    if (is_kernel(function)) used.insert(&function);
  size_t size = 0;
  for (size_t at = 0; at < used.size(); ++at) {
    size += used[at]->getInstructionCount();
    for (Instruction& instruction : instructions(used[at]))
      if (auto* call = dyn_cast<CallBase>(&instruction);
          call != nullptr && call->getCalledFunction() != nullptr)
        used.insert(call->getCalledFunction());
  }
  return program.getInstructionCount() > 2 * size + kLeastUnusedInstructions;
}

}  // namespace

void finish_program(Module& program, bool optimise) {
  if (!is_skipped("protect-shared-memory")) protect_shared_memory(program);
  if (!optimise) return;
  const std::unique_ptr<TargetMachine> machine = machine_for(program);
  Optimiser optimiser(program, machine.get(), /*vectorise=*/false);
  if (!is_mostly_unused(program)) return optimiser.run(OptimizationLevel::O2);
  // What a kernel does use is optimised when it is launched.
  ModulePassManager tidy;
  cantFail(optimiser.builder().parsePassPipeline(tidy, "function(lower-expect,sroa,early-cse,simplifycfg)"));
  optimiser.run(std::move(tidy));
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
    if (function.getName().starts_with("_Z") && !function.isDeclaration() && function.hasExternalLinkage() &&
        !is_kernel(function))
      function.setLinkage(Function::LinkOnceODRLinkage);
  optimiser.run(OptimizationLevel::O2);
}

void register_pass_names(PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        bool known = false;
        for (const FunctionStep& step : all_steps())
          if (name == step.label || (name == "form-work-groups" && step.stage == kFormWorkGroups) ||
              (name == "vectorise" && step.stage == kVectorise)) {
            passes.addPass(FunctionStep(step));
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
