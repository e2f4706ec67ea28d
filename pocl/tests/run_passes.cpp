// run_passes FILE SIZE STEP...: runs passes on a file of IR as PoCL would, and prints the result.
// SIZE is the work-group's, as 64x1x1; 0x0x0 is one that is not fixed. A STEP is one of LLVM's pipelines, or:
//   program   what follows Clang
//   first     the optimiser, before the work-groups are formed
//   second    the optimiser and the vectorisers, after that
//   the name of one of our passes
// The CPU is a Haswell, unless the file names another target.
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "../compiler/optimiser.hpp"
#include "../compiler/pipeline.hpp"
#include "../compiler/switches.h"
#include "../compiler/unused_builtins.hpp"

namespace {
using namespace llvm;

constexpr char kUsualTriple[] = "x86_64-unknown-linux-gnu";

void set_local_size(Module& module, StringRef size) {
  LLVMContext& context = module.getContext();
  for (const char* key : {"WGLocalSizeX", "WGLocalSizeY", "WGLocalSizeZ"}) {
    const auto [number, rest] = size.split('x');
    size = rest;
    Constant* value = ConstantInt::get(Type::getInt64Ty(context), number, 10);
    module.getOrInsertNamedMetadata("pocl_meta")
        ->addOperand(MDNode::get(context, {MDString::get(context, key), ConstantAsMetadata::get(value)}));
  }
}

void run_step(StringRef step, Module& module, TargetMachine& machine) {
  if (step == "program") return clbootstrap::finish_program(module, /*optimise=*/true);
  if (step == "first") return clbootstrap::optimise_work_item(module, &machine);
  if (step == "second") return clbootstrap::optimise_work_group(module, &machine, /*vectorise=*/true);

  clbootstrap::Optimiser optimiser(module, &machine, /*vectorise=*/false);
  if (step == "record-stack-need") return clbootstrap::record_stack_need(module);
  clbootstrap::register_pass_names(optimiser.builder());
  ModulePassManager passes;
  ExitOnError("run_passes: ")(optimiser.builder().parsePassPipeline(passes, step));
  optimiser.run(std::move(passes));
}

}  // namespace

// More forms: "run_passes --key" prints the kernel cache's key, "run_passes --builtins HEADER TEXT" what is
// left of HEADER for a program that preprocesses to TEXT, and "run_passes --local-size X Y" the work-group
// that two threads get for such a launch.
int main(int argc, char** argv) {
  const std::vector<StringRef> arguments(argv + 1, argv + argc);
  if (arguments.size() == 1 && arguments[0] == "--key") {
    outs() << "key: " << clbootstrap_compiler_key() << ".\n";
    return 0;
  }
  if (arguments.size() < 3) return 2;
  if (arguments[0] == "--local-size") {
    const size_t global[] = {std::stoul(argv[2]), std::stoul(argv[3]), 1};
    size_t local[3];
    clbootstrap_choose_local_size(global, /*most_items=*/4096, /*threads=*/2, local);
    outs() << "local size: " << local[0] << " x " << local[1] << ".\n";
    return 0;
  }
  if (arguments[0] == "--builtins") {
    const auto shorter = clbootstrap::without_unused_builtins(arguments[1].str(), arguments[2], "");
    outs() << (shorter ? shorter->MemoryBuffer::getBuffer() : "the whole header\n");
    return 0;
  }

  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  LLVMContext context;
  SMDiagnostic problem;
  const std::unique_ptr<Module> module = parseIRFile(arguments[0], problem, context);
  if (!module) {
    problem.print("run_passes", errs());
    return 1;
  }
  const char* cpu = module->getTargetTriple().empty() ? "haswell" : "";
  if (module->getTargetTriple().empty()) module->setTargetTriple(kUsualTriple);
  std::string no_target;
  const std::unique_ptr<TargetMachine> machine(
      TargetRegistry::lookupTarget(module->getTargetTriple(), no_target)
          ->createTargetMachine(module->getTargetTriple(), cpu, "", TargetOptions(), Reloc::PIC_));
  module->setDataLayout(machine->createDataLayout());
  set_local_size(*module, arguments[1]);
  for (const StringRef step : drop_begin(arguments, 2)) {
    run_step(step, *module, *machine);
    if (verifyModule(*module, &errs())) return 1;
  }
  outs() << *module;
  return 0;
}
