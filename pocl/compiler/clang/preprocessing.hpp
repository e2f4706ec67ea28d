// The steps of a build that work on Clang's own objects. They are compiled with PoCL's files, which already
// read Clang's headers.
#pragma once

#include <optional>
#include <string>

namespace clang {
class CompilerInstance;
}

namespace clbootstrap {

// The text by which PoCL looks a program up in its cache; nothing if the program has an error. Clang's own
// action writes a file, and takes over thirteen signals to delete it.
std::optional<std::string> preprocess(clang::CompilerInstance& clang);

// For the compilation that follows. See unused_builtins.cpp.
void hide_unused_builtins(clang::CompilerInstance& clang, const std::string& preprocessed,
                          const std::string& options);

}  // namespace clbootstrap
