#include "debug_info.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

#include "clang/sources.hpp"

namespace clbootstrap {
using namespace llvm;

std::string shown_name_of(const DIFile& file) {
  const StringRef name = file.getFilename();
  const auto [folder, rest] = name.split(std::string("/") + Sources::kSavedFolder + "/");
  StringRef shown = rest.empty() ? name : rest;
  shown.consume_front("./");
  return shown.str();
}

std::string path_of(const DIFile& file) {
  SmallString<256> path(sys::path::is_absolute(file.getFilename()) ? "" : file.getDirectory());
  sys::path::append(path, file.getFilename());
  return path.str().str();
}

const DILocalVariable* variable_in(AllocaInst& storage) {
#if LLVM_VERSION_MAJOR >= 19
  for (const DbgVariableRecord* declaration : findDVRDeclares(&storage)) return declaration->getVariable();
#endif
#if LLVM_VERSION_MAJOR == 17
  for (const DbgDeclareInst* declaration : FindDbgDeclareUses(&storage)) return declaration->getVariable();
#elif LLVM_VERSION_MAJOR <= 20
  for (const DbgDeclareInst* declaration : findDbgDeclares(&storage)) return declaration->getVariable();
#endif
  return nullptr;
}

}  // namespace clbootstrap
