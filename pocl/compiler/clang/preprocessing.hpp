// The steps of a build that work on Clang's own objects. They are compiled with PoCL's files, which already
// read Clang's headers.
#pragma once

#include <optional>
#include <string>

namespace clang {
class CompilerInstance;
}

namespace clbootstrap {

// Returns the preprocessed text, which PoCL uses as its cache key, or nothing if the program has an error.
// Clang's own action would write a file, and install handlers for thirteen signals to delete it.
std::optional<std::string> preprocess(clang::CompilerInstance& clang);

// Hides unused builtins from the next compilation. See unused_builtins.cpp.
void hide_unused_builtins(clang::CompilerInstance& clang, const std::string& preprocessed,
                          const std::string& options);

}  // namespace clbootstrap
