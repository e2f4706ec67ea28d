// Makes every pointer, image, sampler and event a plain pointer, as they are when Clang compiles for the CPU.
//
// Legal because the CPU has one memory. A kernel's metadata still gives its arguments' address spaces, and a
// builtin's name those of its parameters.
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "../lowering.hpp"

namespace clb_spirv {
using namespace llvm;

namespace {

// A value cannot change its type, so each variable and function is made anew.
class Merger final : ValueMapTypeRemapper, ValueMaterializer {
 public:
  void run(Module& program) {
    const SmallVector<GlobalVariable*, 16> variables(make_pointer_range(program.globals()));
    const SmallVector<Function*, 16> functions(make_pointer_range(program));
    for (GlobalVariable* old : variables) values_[old] = declare(*old);
    for (Function* old : functions) values_[old] = declare(*old);
    for (GlobalVariable* old : variables)
      if (old->hasInitializer())
        cast<GlobalVariable>(values_[old])->setInitializer(map(*old->getInitializer()));
    for (Function* old : functions) move_body(*old, *cast<Function>(values_[old]));

    values_.clear();
    for (GlobalVariable* old : variables) old->dropAllReferences();
    for (GlobalVariable* old : variables) erase(*old);
    for (Function* old : functions) erase(*old);
    // An intrinsic's name holds the types of its pointers.
    for (Function& function : make_early_inc_range(program))
      if (const auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
  }

 private:
  static constexpr auto kFlags =
      static_cast<RemapFlags>(+RF_IgnoreMissingLocals | +RF_ReuseAndMutateDistinctMDs);

  static void erase(GlobalValue& old) {
    old.removeDeadConstantUsers();
    old.eraseFromParent();
  }

  Type* remapType(Type* type) override {
    if (Type* known = types_.lookup(type)) return known;
    Type* plain = plain_form_of(type);
    types_[type] = types_[plain] = plain;
    return plain;
  }

  Type* plain_form_of(Type* type) {
    if (type->isPointerTy() || type->isTargetExtTy()) return PointerType::getUnqual(type->getContext());
    SmallVector<Type*, 8> parts;
    for (Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (equal(parts, type->subtypes())) return type;
    if (const auto* array = dyn_cast<ArrayType>(type))
      return ArrayType::get(parts[0], array->getNumElements());
    if (const auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector);
    if (const auto* function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

  Value* materialize(Value* value) override {
    if (isa<ConstantTargetNone>(value)) return Constant::getNullValue(remapType(value->getType()));
    const auto* expression = dyn_cast<ConstantExpr>(value);
    if (expression == nullptr || expression->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    return map(*expression->getOperand(0));
  }

  Constant* map(const Constant& constant) { return MapValue(&constant, values_, kFlags, this, this); }

  GlobalVariable* declare(GlobalVariable& old) {
    auto* variable = new GlobalVariable(*old.getParent(), remapType(old.getValueType()), old.isConstant(),
                                        old.getLinkage(), nullptr);
    variable->setAlignment(old.getAlign());
    variable->setUnnamedAddr(old.getUnnamedAddr());
    variable->takeName(&old);
    return variable;
  }

  Function* declare(Function& old) {
    // takeName() would not tell an intrinsic that it is one.
    const std::string name = old.getName().str();
    old.setName("");
    Function* function = Function::Create(cast<FunctionType>(remapType(old.getFunctionType())),
                                          old.getLinkage(), name, old.getParent());
    function->setCallingConv(old.getCallingConv());
    AttributeList attributes = old.getAttributes();
    for (const unsigned index : attributes.indexes())
      for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::StructRet})
        if (const Attribute typed = attributes.getAttributeAtIndex(index, kind); typed.isValid())
          attributes = attributes.replaceAttributeTypeAtIndex(old.getContext(), index, kind,
                                                              remapType(typed.getValueAsType()));
    function->setAttributes(attributes);
    return function;
  }

  void move_body(Function& old, Function& function) {
    if (old.isDeclaration()) return;
    function.copyMetadata(&old, 0);
    old.clearMetadata();
    function.splice(function.begin(), &old);
    for (Argument& argument : function.args()) {
      argument.takeName(old.getArg(argument.getArgNo()));
      values_[old.getArg(argument.getArgNo())] = &argument;
    }
    RemapFunction(function, values_, kFlags, this, this);
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (isa<AddrSpaceCastInst>(instruction)) {
        instruction.replaceAllUsesWith(instruction.getOperand(0));
        instruction.eraseFromParent();
      }
  }

  ValueToValueMapTy values_;
  DenseMap<Type*, Type*> types_;
};

}  // namespace

void merge_address_spaces(Module& program) {
  Merger().run(program);
}

}  // namespace clb_spirv
