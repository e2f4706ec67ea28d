#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clb {

// The file that dlopen would find for this name in a program with no LD_LIBRARY_PATH, with symlinks
// followed. Loads nothing.
std::optional<std::filesystem::path> find_shared_library(const std::string& name);

}  // namespace clb
