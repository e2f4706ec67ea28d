// Blanks the overloads in opencl-c.h of builtins that a program never names. Clang spends two thirds of a
// small kernel's build on them.
//
// Legal because the preprocessed program shows every name that it can call. The copy keeps every offset, so
// diagnostics and Clang's line tables still fit.
#include "unused_builtins.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>

#include "kernel.hpp"
#include "switches.h"

namespace clbootstrap {
using namespace llvm;

namespace {

bool is_name_character(char character) {
  return isAlnum(character) || character == '_';
}

// _builtin_renames.h puts _cl_ before most builtins' names.
void add_names(StringRef text, StringSet<>& names) {
  while (!(text = text.drop_until(is_name_character)).empty()) {
    StringRef name = text.take_while(is_name_character);
    text = text.drop_front(name.size());
    name.consume_front("_cl_");
    names.insert(name);
  }
}

// Returns the builtin's name if the line holds one declaration and nothing else. Otherwise the result is
// empty.
StringRef declared_builtin(StringRef line) {
  if (!line.contains("__ovld") || line.count(';') != 1 || line.take_back(2) != ");" ||
      line.find_first_of("#/") != StringRef::npos)
    return {};
  const StringRef head = line.split('(').first.rtrim();
  const StringRef name = head.substr(head.find_last_of(" *") + 1);
  return name.starts_with("__") ? StringRef() : name;
}

}  // namespace

std::unique_ptr<WritableMemoryBuffer> without_unused_builtins(const std::string& header,
                                                              StringRef preprocessed, StringRef options) {
  if (is_skipped("skip-unused-builtins")) return nullptr;
  const size_t header_end = preprocessed.find("#undef __ovld");
  const auto original = MemoryBuffer::getFile(header);
  if (header_end == StringRef::npos || !original) return nullptr;
  StringSet<> named;
  add_names(preprocessed.substr(header_end), named);
  add_names(options, named);

  const StringRef text = (*original)->getBuffer();
  auto result = WritableMemoryBuffer::getNewUninitMemBuffer(text.size(), header);
  char* copy = result->getBufferStart();
  std::copy(text.begin(), text.end(), copy);
  StringSet<> seen;
  bool starts_declaration = true;
  for (StringRef rest = text, line; !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    const StringRef name = starts_declaration ? declared_builtin(line) : "";
    // One declaration of each stays, for Clang's "did you mean".
    if (!name.empty() && !named.contains(name) && !seen.insert(name).second)
      std::fill_n(copy + (line.data() - text.data()), line.size(), ' ');
    if (!(line = line.trim()).empty())
      starts_declaration = line.back() == ';' || line.take_back(2) == "*/" || line.starts_with("//") ||
                           (line.front() == '#' && line.back() != '\\');
  }
  return result;
}

}  // namespace clbootstrap
