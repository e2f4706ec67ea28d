// A program's source, and the headers that clCompileProgram was given, as files that exist only in memory.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace clang {
class CompilerInstance;
}

namespace clbootstrap {

class Sources {
 public:
  static constexpr char kFolder[] = "/<program>";
  static constexpr char kProgram[] = "/<program>/<source>";

  // The texts must outlive the compilation.
  explicit Sources(const char* program) : files_{{kProgram, program}} {}
  void add_header(const std::string& name, const char* text) {
    files_.emplace_back(kFolder + ("/" + name), text);
  }

  void give_to(clang::CompilerInstance& clang) const;

 private:
  std::vector<std::pair<std::string, const char*>> files_;
};

}  // namespace clbootstrap
