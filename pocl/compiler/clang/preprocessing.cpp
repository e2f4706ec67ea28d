#include "preprocessing.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "../unused_builtins.hpp"

namespace clbootstrap {
namespace {

class PreprocessIntoMemory : public clang::PreprocessorFrontendAction {
 public:
  explicit PreprocessIntoMemory(std::string& text) : text_(text) {}

 private:
  void ExecuteAction() override {
    clang::CompilerInstance& clang = getCompilerInstance();
    llvm::raw_string_ostream stream(text_);
    clang::DoPrintPreprocessedInput(clang.getPreprocessor(), &stream, clang.getPreprocessorOutputOpts());
  }

  std::string& text_;
};

}  // namespace

std::optional<std::string> preprocess(clang::CompilerInstance& clang) {
  // Of opencl-c.h only the macros matter now, and its declarations would take nine tenths of the time.
  hide_unused_builtins(clang, "#undef __ovld", "");
  auto& diagnostics = static_cast<clang::TextDiagnosticBuffer&>(clang.getDiagnosticClient());
  const clang::TextDiagnosticBuffer before = diagnostics;
  std::string text;
  PreprocessIntoMemory action(text);
  if (!clang.ExecuteAction(action)) return std::nullopt;
  // This run's warnings are dropped: with fewer macros expanded, they would point to the wrong places. The
  // compilation repeats them.
  diagnostics = before;
  return text;
}

void hide_unused_builtins(clang::CompilerInstance& clang, const std::string& preprocessed,
                          const std::string& options) {
  clang::PreprocessorOptions& settings = clang.getPreprocessorOpts();
  settings.clearRemappedFiles();
  for (const std::string& header : settings.Includes)
    if (llvm::StringRef(header).ends_with("/opencl-c.h"))
      if (auto shorter = without_unused_builtins(header, preprocessed, options))
        settings.addRemappedFile(header, shorter.release());
}

}  // namespace clbootstrap
