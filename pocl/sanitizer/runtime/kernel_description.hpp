// The parsed description that the compiler embeds in an instrumented kernel. interface.hpp describes the
// format.
#pragma once

#include <string>
#include <vector>

#include "../interface.hpp"

namespace clbootstrap::sanitizer {

struct SourceLocation {
  // Empty if the program has no debug information.
  std::string file;
  int64_t line = 0, column = 0;
  std::string text;
};

struct KernelDescription {
  struct Variable {
    ObjectKind kind;
    std::string name;
    uint64_t size;
    bool is_written;
  };
  std::vector<Variable> objects;
  // Both are indexed by site.
  std::vector<SiteKind> kinds;
  std::vector<SourceLocation> locations;
  uint32_t sub_group_size = 1;
  bool writes_anywhere = false;
};

// Each text is parsed once, and the result is cached.
const KernelDescription& read_description(const char* text);

}  // namespace clbootstrap::sanitizer
