// A process holds one library of each name, and binds a symbol to the first definition of its version. So a
// runtime that brings its own libstdc++ or LLVM gets the host's or another runtime's, or gives them its own.
// With other names for its libraries and their versions, it does neither.
#pragma once

#include <filesystem>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

struct ElfNames {
  // Empty for a program.
  std::string soname;
  Strings needed;
};

// Nothing unless it is a 64-bit ELF file that is linked dynamically.
std::optional<ElfNames> read_elf_names(const fs::path& file);

// `tag` in the place of its first letters. The length stays, so nothing in a file has to move.
std::string private_name(const std::string& name, const std::string& tag);

// Wherever the file defines or needs one of `libraries`, or a version of theirs.
void make_names_private(const fs::path& file, const Strings& libraries, const std::string& tag);

}  // namespace clb
