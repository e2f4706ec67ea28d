// A process loads only one library of each SONAME, and binds a symbol to the first definition of its version.
// So a runtime that brings its own libstdc++ or LLVM would get the host's copy or another runtime's, or would
// force its own on them. Renaming its libraries and their symbol versions prevents both.
#pragma once

#include <filesystem>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

struct ElfNames {
  // It is empty for a program.
  std::string soname;
  Strings needed;
};

// Returns nothing unless it is a 64-bit ELF file that is linked dynamically.
std::optional<ElfNames> read_elf_names(const fs::path& file);

// Overwrites the first letters of `name` with `tag`. The length stays the same, so nothing in a file has to
// move.
std::string private_name(const std::string& name, const std::string& tag);

// Applies private_name wherever the file defines or needs one of `libraries`, or one of their symbol
// versions.
void make_names_private(const fs::path& file, const Strings& libraries, const std::string& tag);

}  // namespace clb
