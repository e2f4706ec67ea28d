#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace clb {

// Returns the dynamic linker's cache: each name with its file, in the order of search. Libraries for another
// architecture are left out.
std::vector<std::pair<std::string, std::filesystem::path>> linker_cache();

// Returns the file that dlopen would find for this name in a program with no LD_LIBRARY_PATH, with symlinks
// followed. Loads nothing.
std::optional<std::filesystem::path> find_shared_library(const std::string& name);

}  // namespace clb
