// What the compiler says of a checked kernel. interface.hpp has its form.
#pragma once

#include <string>
#include <vector>

#include "../interface.hpp"

namespace clbootstrap::sanitizer {

struct Place {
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
  // Of each site.
  std::vector<SiteKind> kinds;
  std::vector<Place> places;
  uint32_t sub_group_size = 1;
  bool writes_anywhere = false;
};

// Each text is read once, and kept.
const KernelDescription& read_description(const char* text);

}  // namespace clbootstrap::sanitizer
