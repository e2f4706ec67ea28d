#include "verify/diagnostics.hpp"

#include <gtest/gtest.h>

namespace clb {
namespace {

TEST(CompilerLog, KeepsClangsOwnExcerptsInPlace) {
  const std::string rest = ":3:7: error: expected ';'\n  a = b\n       ^\n1 error generated.";
  const CompilerReport report =
      read_compiler_log(fs::absolute("a:1 b/k.cl").string() + rest + "\n", "a:1 b/k.cl");
  EXPECT_EQ(report.text, "a:1 b/k.cl" + rest);
  EXPECT_EQ(Json(report.diagnostics), Json::parse(R"([
      {"severity": "error", "file": "a:1 b/k.cl", "line": 3, "column": 7, "message": "expected ';'"}])"));
}

TEST(CompilerLog, TakesADiagnosticThatHasNoPlace) {
  const CompilerReport report =
      read_compiler_log("error: unknown argument: '-x'\nwarning: <invalid loc>: odd\n", "k.cl");
  EXPECT_EQ(report.text, "error: unknown argument: '-x'\nwarning: odd");
  EXPECT_EQ(report.diagnostics.size(), 2U);
}

}  // namespace
}  // namespace clb
