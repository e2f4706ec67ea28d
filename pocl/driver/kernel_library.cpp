#include "kernel_library.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#ifdef CLBOOTSTRAP_PACKED
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <zstd.h>
#include <zstd_errors.h>
#endif

namespace clb_driver {
namespace {

#ifndef CLBOOTSTRAP_PACKED

std::unique_ptr<llvm::MemoryBuffer> read_kernel_library(const std::string& path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? std::move(*file) : nullptr;
}

#else

std::unique_ptr<llvm::MemoryBuffer> read_kernel_library(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path + ".zst");
  if (!file) return nullptr;
  const llvm::StringRef packed = (*file)->getBuffer();
  // CMake does not record the uncompressed size, so the buffer grows until it fits.
  for (size_t room = 8 * packed.size();; room *= 2) {
    llvm::SmallVector<char, 0> bitcode;
    bitcode.resize_for_overwrite(room);
    const size_t size = ZSTD_decompress(bitcode.data(), room, packed.data(), packed.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) continue;
    if (ZSTD_isError(size) != 0) return nullptr;
    bitcode.resize(size);
    return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bitcode), path);
  }
}

#endif

}  // namespace

llvm::Module* open_kernel_library(const std::string& path, llvm::LLVMContext& context) {
  auto file = read_kernel_library(path);
  if (!file) return nullptr;
  auto library = llvm::getOwningLazyBitcodeModule(std::move(file), context);
  if (library) return library->release();
  llvm::consumeError(library.takeError());
  return nullptr;
}

}  // namespace clb_driver
