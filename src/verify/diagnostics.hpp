// Reading a driver's build log.
#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "os/files.hpp"

namespace clb {

struct Diagnostic {
  // This is error, warning or note.
  std::string severity;
  // These are empty and 0 if the diagnostic has no position. Columns count bytes.
  std::string file;
  std::int64_t line = 0;
  std::int64_t column = 0;
  std::string message;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, severity, file, line, column, message)

struct CompilerReport {
  std::vector<Diagnostic> diagnostics;
  // The whole log, with each diagnostic as FILE:LINE:COLUMN: SEVERITY: MESSAGE above its line of source.
  std::string text;
};

// Understands PoCL's layout and Clang's. `source` is the path as the user gave it, and files in its folder
// are named in the same way.
CompilerReport read_compiler_log(const std::string& log, const fs::path& source);

}  // namespace clb
