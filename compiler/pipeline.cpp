#include "pipeline.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "kernel.hpp"
#include "optimiser.hpp"
#include "passes/passes.hpp"
#include "switches.h"

namespace clbootstrap {
using namespace llvm;

namespace {

struct FunctionStep : PassInfoMixin<FunctionStep> {
  FunctionStep(const char* label, bool (*change)(Function&, FunctionAnalysisManager&), bool kernels_only)
      : label(label), change(change), kernels_only(kernels_only) {}

  PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) const {
    const bool wanted = !is_skipped(label) && (!kernels_only || is_kernel(function));
    return wanted && change(function, analyses) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  // A kernel needs its work-item loops even under -cl-opt-disable.
  static bool isRequired() { return true; }

  const char* label;
  bool (*change)(Function&, FunctionAnalysisManager&);
  bool kernels_only;
};

std::array<FunctionStep, 5> work_group_steps() {
  return {{{"copy-struct-arguments", copy_struct_arguments, true},
           {"prepare-kernel", prepare_kernel, true},
           {"merge-twins", merge_twins, true},
           {"interchange-loops", interchange_loops, true},
           {"work-item-loops", add_work_item_loops, true}}};
}

std::array<FunctionStep, 2> steps_before_vectoriser() {
  return {{{"drop-bounds-checks", drop_bounds_checks, false},
           {"independent-work-items", mark_independent_work_items, false}}};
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

// The CPU and its features are attributes of each function.
std::unique_ptr<TargetMachine> machine_for(const Module& module) {
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr) return nullptr;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(module.getTargetTriple(), "", "", TargetOptions(), Reloc::PIC_));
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
  optimiser.run(OptimizationLevel::O2);
}

void register_pass_names(PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        bool known = false;
        const auto add_if = [&](bool wanted, const FunctionStep& step) {
          if (wanted) passes.addPass(FunctionStep(step));
          known |= wanted;
        };
        for (const FunctionStep& step : work_group_steps())
          add_if(name == step.label || name == "form-work-groups", step);
        for (const FunctionStep& step : steps_before_vectoriser()) add_if(name == step.label, step);
        return known;
      });
}

void optimise_work_group(Module& module, TargetMachine* machine, bool vectorise) {
  Optimiser optimiser(module, machine, vectorise);
  add_unrolling(optimiser.builder());
  if (vectorise) {
    if (!is_skipped("maths-choice")) offer_maths_choices(module);
    optimiser.builder().registerVectorizerStartEPCallback([](FunctionPassManager& passes, OptimizationLevel) {
      for (const FunctionStep& step : steps_before_vectoriser()) passes.addPass(FunctionStep(step));
    });
  }
  optimiser.run(OptimizationLevel::O3);

  make_maths_choices(module, optimiser.analyses());
  if (machine != nullptr && !is_skipped("mask-branches")) branch_on_masks(module, *machine);
  record_stack_need(module);
}

}  // namespace clbootstrap
