#include "sources.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clbootstrap {

void Sources::give_to(clang::CompilerInstance& clang) const {
  const auto in_memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  // Of two headers with one name, the first counts.
  for (const auto& [path, text] : files_)
    if (text != nullptr) in_memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text, path));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(in_memory);
  clang.createFileManager(both);
}

}  // namespace clbootstrap
