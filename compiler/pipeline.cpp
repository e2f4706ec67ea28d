#include "pipeline.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "kernel.hpp"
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

std::array<FunctionStep, 4> work_group_steps() {
  return {{{"copy-struct-arguments", copy_struct_arguments, true},
           {"prepare-kernel", prepare_kernel, true},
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

struct FirstStep : PassInfoMixin<FirstStep> {
  explicit FirstStep(bool vectorise) : vectorise(vectorise) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager&) const {
    // PoCL only forbids copying a barrier. It must not come to depend on another condition either.
    if (Function* barrier = module.getFunction(kBarrier)) barrier->setConvergent();
    if (vectorise && !is_skipped("maths-choice")) offer_maths_choices(module);
    return PreservedAnalyses::none();
  }

  bool vectorise;
};

// The CPU and its features are attributes of each function.
std::unique_ptr<TargetMachine> machine_for(const Module& module) {
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr) return nullptr;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(module.getTargetTriple(), "", "", TargetOptions(), Reloc::PIC_));
}

}  // namespace

void optimise_program(Module& program) {
  if (!is_skipped("protect-shared-memory")) protect_shared_memory(program);

  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = tuning.LoopVectorization = tuning.SLPVectorization = false;
  const std::unique_ptr<TargetMachine> machine = machine_for(program);
  PassBuilder builder(machine.get(), tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(program, modules);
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

void extend_optimiser(PassBuilder& builder, bool vectorise) {
  builder.registerPipelineStartEPCallback(
      [vectorise](ModulePassManager& passes, OptimizationLevel) { passes.addPass(FirstStep(vectorise)); });
  builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager& passes, OptimizationLevel) { passes.addPass(UnrollStep()); });
  if (vectorise)
    builder.registerVectorizerStartEPCallback([](FunctionPassManager& passes, OptimizationLevel) {
      for (const FunctionStep& step : steps_before_vectoriser()) passes.addPass(FunctionStep(step));
    });
}

void finish_kernel(Module& module, FunctionAnalysisManager& analyses, const TargetMachine& machine) {
  make_maths_choices(module, analyses);
  if (!is_skipped("mask-branches")) branch_on_masks(module, machine);
  if (!machine.getTargetTriple().isNVPTX()) record_stack_need(module);
}

}  // namespace clbootstrap
