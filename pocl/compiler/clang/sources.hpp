// A program's source, and the headers that clCompileProgram was given, as files that exist only in memory.
#pragma once

#include <optional>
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
  // The sources are saved under this name, in the program's folder of the kernel cache.
  static constexpr char kSavedFolder[] = "program-sources";

  // The texts must outlive the compilation.
  explicit Sources(const char* program) : files_{{kProgram, program}} {}
  void add_header(const std::string& name, const char* text) {
    files_.emplace_back(kFolder + ("/" + name), text);
  }

  void give_to(clang::CompilerInstance& clang) const;
  // These two do nothing unless there is debug information. It must point to files that a debugger can open,
  // so save_beside() writes them. It goes stale when any line changes, so add_to_key() adds their hashes to
  // the cache key.
  void add_to_key(const clang::CompilerInstance& clang, std::optional<std::string>& key) const;
  // `neighbour` is any path in the program's cache folder.
  void save_beside(const char* neighbour, clang::CompilerInstance& clang) const;

 private:
  std::vector<std::pair<std::string, const char*>> files_;
};

}  // namespace clbootstrap
