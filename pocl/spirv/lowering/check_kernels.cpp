// Refuses a kernel that the runtime could not launch. PoCL trusts a kernel's metadata to be as Clang writes
// it.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "../lowering.hpp"

namespace clb_spirv {
using namespace llvm;

namespace {

// A kernel's name becomes the name of a folder in the kernel cache, and part of a list that semicolons
// separate.
bool is_usable_name(StringRef name) {
  const auto is_odd = [](unsigned char letter) { return letter < ' ' || letter == '/' || letter == ';'; };
  return !name.empty() && !name.starts_with(".") && none_of(name, is_odd);
}

StringRef text_about(const Argument& argument, StringRef kind) {
  return cast<MDString>(argument.getParent()->getMetadata(kind)->getOperand(argument.getArgNo()))
      ->getString();
}

// The translator derives the base type's name from the type itself.
bool is_image_or_sampler(const Argument& argument) {
  const StringRef name = text_about(argument, "kernel_arg_base_type");
  if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) return false;
  return name == "sampler_t" ||
         (name.starts_with("image") && text_about(argument, "kernel_arg_access_qual") != "none");
}

bool can_be_set(const Argument& argument) {
  Type* type = argument.getType();
  if (is_image_or_sampler(argument)) return true;
  if (type->isTargetExtTy() || text_about(argument, "kernel_arg_access_qual") != "none") return false;
  if (!type->isPointerTy()) return type->isSized();
  const unsigned space = type->getPointerAddressSpace();
  if (argument.hasByValAttr()) return space == kPrivate;
  return !argument.hasStructRetAttr() && (space == kGlobal || space == kConstant || space == kLocal);
}

// PoCL knows images and samplers by the names of their types, which a module may give as it likes.
void correct_type_names(Function& kernel) {
  SmallVector<Metadata*, 8> names;
  for (const Argument& argument : kernel.args()) {
    StringRef name = text_about(argument, "kernel_arg_type");
    if (is_image_or_sampler(argument))
      name = text_about(argument, "kernel_arg_base_type");
    else if (name == "sampler_t")
      name = "struct sampler_t";
    names.push_back(MDString::get(kernel.getContext(), name));
  }
  kernel.setMetadata("kernel_arg_type", MDNode::get(kernel.getContext(), names));
}

void check_kernel(Function& kernel) {
  const std::string name = kernel.getName().str();
  if (!is_usable_name(name))
    refuse("a kernel's name is empty, starts with a dot, or holds '/', ';' or a control code");
  if (kernel.isDeclaration()) refuse("kernel '" + name + "' has no code");
  for (const char* kind : {"kernel_arg_addr_space", "kernel_arg_access_qual", "kernel_arg_type",
                           "kernel_arg_base_type", "kernel_arg_type_qual", "kernel_arg_name"})
    if (const MDNode* list = kernel.getMetadata(kind);
        list == nullptr || list->getNumOperands() != kernel.arg_size())
      refuse("kernel '" + name + "' does not describe each of its arguments");
  for (const char* kind : {"reqd_work_group_size", "work_group_size_hint"})
    if (const MDNode* sizes = kernel.getMetadata(kind); sizes != nullptr && sizes->getNumOperands() != 3)
      refuse("kernel '" + name + "' has a work-group size without three dimensions");
  for (const Argument& argument : kernel.args())
    if (!can_be_set(argument))
      refuse("argument " + std::to_string(argument.getArgNo()) + " of kernel '" + name +
             "' has a type that the device cannot pass");
  correct_type_names(kernel);
}

}  // namespace

void check_kernels(Module& program) {
  for (Function& function : program)
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL) check_kernel(function);
}

}  // namespace clb_spirv
