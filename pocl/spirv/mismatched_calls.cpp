#include "mismatched_calls.hpp"

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace clb_spirv {
using namespace llvm;

namespace {

bool call_fits(const CallBase& call, const Function& function) {
  return call.getFunctionType() == function.getFunctionType() &&
         all_of(function.args(), [&](const Argument& argument) {
           return argument.hasByValAttr() ==
                  call.getAttributes().hasParamAttr(argument.getArgNo(), Attribute::ByVal);
         });
}

}  // namespace

std::string mismatched_calls(const Module& linked) {
  std::string log;
  for (const Function& function : linked) {
    const bool is_miscalled = any_of(function.uses(), [&](const Use& use) {
      const auto* call = dyn_cast<CallBase>(use.getUser());
      return call != nullptr && call->isCallee(&use) && !call_fits(*call, function);
    });
    if (is_miscalled)
      log += "error: the programs disagree on the type of '" + function.getName().str() +
             "'. Between OpenCL C and SPIR-V, pass vectors and structs by pointer.\n";
  }
  return log;
}

}  // namespace clb_spirv
