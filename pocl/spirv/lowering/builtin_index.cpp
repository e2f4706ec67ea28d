// The two targets mangle address spaces differently, and that shifts the numbers by which a mangled name
// refers to its earlier parts. So names are compared once demangled.
#include "builtin_index.hpp"

#include <llvm/Demangle/Demangle.h>

namespace clb_spirv {
using namespace llvm;

namespace {

void replace_all(std::string& text, StringRef from, StringRef to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

// Returns a list such as "(float, float AS1*)", or an empty string if the name cannot be demangled.
std::string parameters_of(StringRef mangled) {
  std::string text = demangle(mangled);
  text.erase(0, text.find('('));
  for (const char* qualifier : {" const", " volatile", " CLprivate"}) replace_all(text, qualifier, "");
  replace_all(text, " CLglobal", " AS1");
  replace_all(text, " CLconstant", " AS2");
  replace_all(text, " CLlocal", " AS3");
  replace_all(text, " CLgeneric", " AS4");
  return text;
}

// PoCL puts _cl_ before most builtins' names. Its library also has helpers, with names such as `add`.
StringRef builtin_name_of(const Function& function) {
  StringRef name = unmangled_name(function.getName());
  if (function.isDeclaration() || function.hasLocalLinkage() || name == function.getName()) return "";
  if (name.consume_front("_cl_")) return name;
  return name == "barrier" || name.starts_with("get_") || name.contains("_group_") ? name : "";
}

}  // namespace

StringRef unmangled_name(StringRef name) {
  StringRef rest = name;
  size_t length = 0;
  return rest.consume_front("_Z") && !rest.consumeInteger(10, length) ? rest.take_front(length) : name;
}

BuiltinIndex::BuiltinIndex(const Module& library) {
  for (const Function& function : library)
    if (const StringRef name = builtin_name_of(function); !name.empty())
      overloads_[name].push_back(&function);
}

const Function* BuiltinIndex::find(StringRef mangled) const {
  const auto overloads = overloads_.find(unmangled_name(mangled));
  const std::string wanted = parameters_of(mangled);
  if (overloads == overloads_.end() || wanted.empty()) return nullptr;
  for (const Function* overload : overloads->second)
    if (parameters_of(overload->getName()) == wanted) return overload;
  return nullptr;
}

}  // namespace clb_spirv
