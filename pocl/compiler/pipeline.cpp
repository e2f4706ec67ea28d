#include "pipeline.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include "../sanitizer/pass/sanitize.hpp"
#include "cpu_features.hpp"
#include "kernel.hpp"
#include "launch_variables.hpp"
#include "optimiser.hpp"
#include "passes/passes.hpp"
#include "switches.h"
#include "tools.h"

namespace clbootstrap {
using namespace llvm;

namespace {

constexpr char kFinished[] = "clbootstrap.finished";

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

// LoopLoadElimination compares each access of a loop with every other, and finds nothing in vector code.
void skip_load_elimination_if_large(const Module& module, PassInstrumentationCallbacks& callbacks) {
  constexpr unsigned kMinInstructions = 2000;
  if (module.getInstructionCount() < kMinInstructions) return;
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef pass, const Any&) { return pass != "LoopLoadEliminationPass"; });
}

// This is true, for example, of a program that includes a large library of its own.
bool is_mostly_unused(Module& program) {
  constexpr size_t kMinUnusedInstructions = 20000;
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
  return program.getInstructionCount() > 2 * size + kMinUnusedInstructions;
}

void run_named_passes(Module& module, TargetMachine* machine, RegisterPasses register_pocl_passes,
                      const std::string& names) {
  Optimiser optimiser(module, machine, /*vectorise=*/false);
  register_pocl_passes(optimiser.builder());
  register_pass_names(optimiser.builder());
  ModulePassManager passes;
  cantFail(optimiser.builder().parsePassPipeline(passes, names));
  optimiser.run(std::move(passes));
}

// PoCL has inlined the kernel into its launcher, which is now the only external function.
void set_launcher_attributes(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // LLVM prefers 256 bits on Intel's CPUs, because a short burst of wider instructions can lower the clock.
    // Kernels keep the vector units busy for long enough to gain from 512.
    if (!function.hasFnAttribute("prefer-vector-width")) function.addFnAttr("prefer-vector-width", "512");
    // Unwind tables let a debugger walk the stack.
    function.setUWTableKind(UWTableKind::Async);
    // The launcher inherited the kernel's attributes, but accesses more memory than the kernel did.
    if (function.hasExternalLinkage()) function.removeFnAttr(Attribute::Memory);
  }
}

void add_checks(Module& module) {
  Function& kernel = *launched_kernel(module);
  // This kernel only initialises the program's variables, and the driver runs it without the sanitizer.
  if (kernel.getName() == "pocl.gvar.init") return;
  sanitizer::add_checks(kernel, clbootstrap_tools()->checks);
  if (clbootstrap_tools()->debug) return;
  StripDebugInfo(module);
  kernel.removeFnAttr(Attribute::OptimizeNone);
}

void leave_unoptimised(Module& module) {
  for (Function& function : module) {
    if (function.getSubprogram() == nullptr || function.isDeclaration()) continue;
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::OptimizeNone);
  }
  record_stack_need(module);
}

}  // namespace

void set_llvm_options() {
  // Jump threading duplicates code around barriers, and hides from our passes where paths reconverge. A load
  // that sinks into a branch needs a mask, or a load per lane, once it is vectorised.
  const std::pair<StringRef, StringRef> settings[] = {{"jump-threading-threshold", "0"},
                                                      {"jump-threading-implication-search-threshold", "0"},
                                                      {"instcombine-code-sinking", "false"},
                                                      {"vectorizer-min-trip-count", "2"}};
  for (const auto& [name, value] : settings)
    if (cl::Option* option = cl::getRegisteredOptions().lookup(name)) option->addOccurrence(1, name, value);
}

void finish_program(Module& program, bool optimise) {
  if (program.getNamedMetadata(kFinished) != nullptr) return;
  program.getOrInsertNamedMetadata(kFinished);
  guard_divisions(program);
  if (!is_skipped("protect-shared-memory")) protect_shared_memory(program);
  const struct clbootstrap_tools& tools = *clbootstrap_tools();
  if (tools.checks != 0) sanitizer::mark_own_code(program);
  // An optimiser would remove bugs before the sanitizer checks for them, and variables before a debugger can
  // show them.
  if (!optimise || tools.checks != 0 || tools.debug) return;
  const std::unique_ptr<TargetMachine> machine = machine_for(program);
  Optimiser optimiser(program, machine.get(), /*vectorise=*/false);
  if (!is_mostly_unused(program)) return optimiser.run(OptimizationLevel::O2);
  // What a kernel does use is optimised when it is launched.
  ModulePassManager tidy;
  cantFail(optimiser.builder().parsePassPipeline(tidy, "function(lower-expect,sroa,early-cse,simplifycfg)"));
  optimiser.run(std::move(tidy));
}

void optimise_work_item(Module& module, TargetMachine* machine) {
  // Each copy of a barrier would make one more region.
  for (Function& function : module)
    if (barrier_kind(function)) {
      function.setConvergent();
      function.setCannotDuplicate();
    }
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
  skip_load_elimination_if_large(module, optimiser.callbacks());
  if (vectorise && !is_skipped("rare-calls")) offer_vector_forms_of_rare_calls(module);
  optimiser.run(OptimizationLevel::O3);
  expand_vector_forms_of_rare_calls(module);
  expand_float_atomics(module);
  if (machine != nullptr) adjust_cpu_features(module, *machine);
  record_stack_need(module);
}

void compile_work_group(Module& module, TargetMachine* machine, RegisterPasses register_pocl_passes,
                        bool vectorise, bool verify) {
  const auto run = [&](const std::string& names) {
    run_named_passes(module, machine, register_pocl_passes, verify ? names + ",verify" : names);
  };
  const struct clbootstrap_tools& tools = *clbootstrap_tools();
  if (tools.checks != 0) add_checks(module);
  if (tools.debug) {
    inline_work_item_functions(module);
    run("always-inline");
    prepare_for_debugger(*launched_kernel(module));
  }
  fix_launch_variables(module);
  inline_work_item_functions(module);
  // This marks for inlining each function that takes a vector wider than the CPU's.
  run("fix-min-legal-vec-size");
  limit_optional_inlining(module);
  // PoCL's automatic-locals makes arguments of `local` variables.
  run(std::string("function(handle-samplers,infer-address-spaces") + (tools.debug ? "" : ",mem2reg") +
      "),always-inline,automatic-locals,function(optimize-wi-gvars)");
  if (!tools.debug) optimise_work_item(module, machine);
  run(tools.debug ? "function(loop-simplify,form-work-groups)"
                  : std::string("function(simplifycfg,loop-simplify,form-work-groups") +
                        (vectorise ? ",vectorise)" : ")"));
  run("workgroup");
  read_launch_variables_from_context(module);
  set_launcher_attributes(module);
  run(tools.debug ? "always-inline,function(allocastoentry),globaldce"
                  : "always-inline,function(allocastoentry,simplifycfg)");
  if (tools.debug) {
    expand_float_atomics(module);
    leave_unoptimised(module);
  } else {
    optimise_work_group(module, machine, vectorise);
  }
  sanitizer::define_runtime_calls(module);
}

}  // namespace clbootstrap
