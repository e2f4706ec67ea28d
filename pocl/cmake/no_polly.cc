// Where LLVM was built with Polly, Clang's code generator asks for it by this
// name, which pulls Polly and isl into a static link. PoCL never runs Polly, so
// answer with a plug-in that registers nothing.

#include <llvm/Passes/PassPlugin.h>

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "left out", [](llvm::PassBuilder&) {}};
}
