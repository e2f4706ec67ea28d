#include "sources.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <set>

namespace clbootstrap {
namespace {

bool has_debug_information(const clang::CompilerInstance& clang) {
  return clang.getCodeGenOpts().getDebugInfo() != llvm::codegenoptions::NoDebugInfo;
}

}  // namespace

void Sources::give_to(clang::CompilerInstance& clang) const {
  const auto in_memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  // Of two headers with one name, the first counts.
  for (const auto& [path, text] : files_)
    if (text != nullptr) in_memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text, path));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(in_memory);
  clang.createFileManager(both);
}

void Sources::add_to_key(const clang::CompilerInstance& clang, std::optional<std::string>& key) const {
  if (!key || !has_debug_information(clang)) return;
  std::set<uint64_t> hashes;
  for (auto file = clang.getSourceManager().fileinfo_begin(); file != clang.getSourceManager().fileinfo_end();
       ++file)
    if (const auto text = file->second->getBufferDataIfLoaded()) hashes.insert(llvm::xxHash64(*text));
  for (const uint64_t hash : hashes) *key += " " + std::to_string(hash);
}

void Sources::save_beside(const char* neighbour, clang::CompilerInstance& clang) const {
  if (!has_debug_information(clang)) return;
  const std::string folder = llvm::sys::path::parent_path(neighbour).str() + "/" + kSavedFolder;
  clang.getCodeGenOpts().MainFileName = llvm::sys::path::filename(kProgram).str();
  auto& renamed = clang.getCodeGenOpts().DebugPrefixMap;
  // Clang uses the last prefix that matches.
  renamed.emplace_back(kFolder, folder);
  renamed.emplace_back(kProgram, folder + "/program.cl");
  for (const auto& [path, text] : llvm::reverse(files_)) {
    if (text == nullptr || llvm::StringRef(path).contains("..")) continue;
    const std::string saved =
        path == kProgram ? folder + "/program.cl" : folder + path.substr(sizeof kFolder - 1);
    llvm::sys::fs::create_directories(llvm::sys::path::parent_path(saved));
    // A failure is ignored: reports then only lack the source line's text.
    std::ofstream(saved, std::ios::binary) << text;
  }
}

}  // namespace clbootstrap
