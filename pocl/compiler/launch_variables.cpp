#include "launch_variables.hpp"

#include "kernel.hpp"
#include "pipeline.hpp"
#include "variable_replacer.hpp"

namespace clbootstrap {
using namespace llvm;

namespace {

void make_constant(Module& module, const std::string& name, uint64_t value) {
  GlobalVariable* variable = module.getGlobalVariable(name);
  if (variable == nullptr) return;
  variable->setInitializer(ConstantInt::get(variable->getValueType(), value));
  variable->setConstant(true);
  variable->setLinkage(GlobalValue::InternalLinkage);
}

}  // namespace

void fix_launch_variables(Module& module) {
  const Function& kernel = *launched_kernel(module);
  const clbootstrap_kernel_traits traits = traits_of(kernel);
  make_constant(module, "_launch_sub_group_size", sub_group_size(kernel));
  make_constant(module, "_launch_required_sub_group_size", traits.required_sub_group_size);
  // Code for a fixed size runs only whole work-groups.
  const bool is_whole = !traits.takes_non_uniform_groups || fixed_local_size(module, 0) != 0;
  for (const std::string axis : {"x", "y", "z"}) {
    if (!traits.takes_non_uniform_groups) make_constant(module, "_launch_shortfall_" + axis, 0);
    if (GlobalVariable* enqueued = module.getGlobalVariable("_launch_enqueued_size_" + axis);
        enqueued != nullptr && is_whole)
      enqueued->replaceAllUsesWith(module.getOrInsertGlobal("_local_size_" + axis, size_type(module)));
  }
}

void read_launch_variables_from_context(Module& module) {
  // In the order of struct clbootstrap_launch.
  static constexpr std::array kFields = {
      "enqueued_size_x", "enqueued_size_y", "enqueued_size_z", "shortfall_x", "shortfall_y", "shortfall_z",
      "local_start",     "local_end",       "private_start",   "private_end", "sanitizer"};
  static_assert(kFields.size() * sizeof(size_t) == sizeof(clbootstrap_launch));
  for (Function& launcher : module) {
    if (launcher.isDeclaration() || !launcher.hasExternalLinkage()) continue;
    // The context is the argument before the three group IDs.
    Value* context = launcher.getArg(launcher.arg_size() - 4);
    IRBuilder<> entry(&launcher.getEntryBlock().front());
    VariableReplacer replacer(entry);
    for (size_t field = 0; field < kFields.size(); ++field)
      if (GlobalVariable* variable = module.getGlobalVariable(std::string("_launch_") + kFields[field]))
        replacer.add(*variable, entry.CreateConstGEP1_64(size_type(module), context, field - kFields.size()));
    replacer.replace_in(launcher);
  }
}

}  // namespace clbootstrap
