// Links a kernel's object file inside the process, in place of `ld` and dlopen. The runtime therefore needs
// no host linker, starts no child process, and maps no cached file as executable.
#include "kernel_loader.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Alignment.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Memory.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "kernel_symbols.hpp"

// The helpers that code generation may call, and that a statically linked libgcc does not export. Only their
// addresses are taken, so their types do not matter.
#define CLB_INTEGER_HELPERS(X) X(__divti3) X(__udivti3) X(__modti3) X(__umodti3)
#define CLB_TO_FLOAT_HELPERS(X) X(__floattisf) X(__floattidf) X(__floatuntisf) X(__floatuntidf)
#define CLB_FROM_FLOAT_HELPERS(X) X(__fixsfti) X(__fixdfti) X(__fixunssfti) X(__fixunsdfti)
#define CLB_MATHS_HELPERS(X) X(__powisf2) X(__powidf2) X(__mulsc3) X(__muldc3) X(__divsc3) X(__divdc3)
#define CLB_FLOAT_HELPERS(X) CLB_TO_FLOAT_HELPERS(X) CLB_FROM_FLOAT_HELPERS(X) CLB_MATHS_HELPERS(X)
// libgcc has these from 12 on. AArch64 has instructions for them.
#if defined(__x86_64__) && _GLIBCXX_RELEASE >= 12
#define CLB_HALF_HELPERS(X) X(__extendhfsf2) X(__extendhfdf2) X(__truncsfhf2) X(__truncdfhf2)
#else
#define CLB_HALF_HELPERS(X)
#endif
#define CLB_HELPERS(X) CLB_INTEGER_HELPERS(X) CLB_FLOAT_HELPERS(X) CLB_HALF_HELPERS(X)

#define CLB_DECLARE(name) extern "C" void clb##name() asm(#name);
CLB_HELPERS(CLB_DECLARE)

namespace clb_kernel_loader {
namespace {

using llvm::sys::Memory;

void* address_of_external_symbol(const std::string& name) {
#define CLB_ENTRY(name) {#name, clb##name},
  static const std::map<std::string, void (*)()> helpers{CLB_HELPERS(CLB_ENTRY)};
  if (const auto helper = helpers.find(name); helper != helpers.end())
    return reinterpret_cast<void*>(helper->second);
  // Look in libm, and through it in libc, first: the program may define another `exp`, or may not link libm.
  static void* const libm = dlopen(LIBM_SO, RTLD_NOW);
  void* found = libm != nullptr ? dlsym(libm, name.c_str()) : nullptr;
  return found != nullptr ? found : dlsym(RTLD_DEFAULT, name.c_str());
}

class ExternalSymbols final : public llvm::LegacyJITSymbolResolver {
 public:
  llvm::JITSymbol findSymbolInLogicalDylib(const std::string& /*name*/) override { return nullptr; }

  llvm::JITSymbol findSymbol(const std::string& name) override {
    void* address = address_of_external_symbol(name);
    if (address == nullptr) return nullptr;
    return {llvm::pointerToJITTargetAddress(address), llvm::JITSymbolFlags::Exported};
  }
};

// All of a kernel's sections share one mapping, because its code reaches its data by 32-bit offsets.
class Image final : public llvm::RuntimeDyld::MemoryManager {
 public:
  bool needsToReserveAllocationSpace() override { return true; }

  void reserveAllocationSpace(std::uintptr_t code, llvm::Align code_alignment, std::uintptr_t constants,
                              llvm::Align constant_alignment, std::uintptr_t data,
                              llvm::Align data_alignment) override {
    const std::uint64_t page = llvm::sys::Process::getPageSizeEstimate();
    // Each area gets an extra page, because LLVM's estimate does not count all the padding.
    areas_[kCode].size = llvm::alignTo(code + code_alignment.value(), page) + page;
    areas_[kConstants].size = llvm::alignTo(constants + constant_alignment.value(), page) + page;
    areas_[kData].size = llvm::alignTo(data + data_alignment.value(), page) + page;
    std::error_code failure;
    mapping_ = llvm::sys::OwningMemoryBlock(
        Memory::allocateMappedMemory(areas_[kCode].size + areas_[kConstants].size + areas_[kData].size,
                                     nullptr, Memory::MF_READ | Memory::MF_WRITE, failure));
    auto* next = static_cast<std::uint8_t*>(mapping_.base());
    for (auto& area : areas_) {
      area = failure ? Area{} : Area{next, area.size};
      next += area.size;
    }
  }

  std::uint8_t* allocateCodeSection(std::uintptr_t size, unsigned alignment, unsigned /*id*/,
                                    llvm::StringRef /*name*/) override {
    return areas_[kCode].take(size, alignment);
  }

  std::uint8_t* allocateDataSection(std::uintptr_t size, unsigned alignment, unsigned /*id*/,
                                    llvm::StringRef /*name*/, bool read_only) override {
    return areas_[read_only ? kConstants : kData].take(size, alignment);
  }

  // Nothing unwinds through a kernel.
  void registerEHFrames(std::uint8_t* /*address*/, std::uint64_t /*loaded*/, std::size_t /*size*/) override {}
  void deregisterEHFrames() override {}

  // Returns whether it failed. Both ways of making it executable also invalidate the instruction cache: LLVM
  // does that for the first, and Linux for the second.
  bool finalizeMemory(std::string* problem) override {
    std::error_code failure = areas_[kCode].protect(Memory::MF_READ | Memory::MF_EXEC);
    if (failure && areas_[kCode].map_copy_as_code()) failure = {};
    if (!failure) failure = areas_[kConstants].protect(Memory::MF_READ);
    if (failure && problem != nullptr)
      *problem = "its memory cannot be made executable: " + failure.message();
    return static_cast<bool>(failure);
  }

 private:
  struct Area {
    std::uint8_t* start = nullptr;
    std::uint64_t size = 0;
    std::uint64_t used = 0;

    std::uint8_t* take(std::uint64_t bytes, unsigned alignment) {
      const std::uint64_t offset =
          used + llvm::offsetToAlignedAddr(start + used, llvm::Align(std::max(alignment, 1U)));
      if (offset + bytes > size) return nullptr;
      used = offset + bytes;
      return start + offset;
    }

    std::error_code protect(unsigned flags) const {
      return Memory::protectMappedMemory({start, size}, flags);
    }

    // Under systemd's MemoryDenyWriteExecute, only a new mapping may be executable.
    bool map_copy_as_code() const {
      const int file = memfd_create("pocl-kernel", MFD_CLOEXEC);
      if (file < 0) return false;
      const bool mapped =
          write(file, start, size) == static_cast<ssize_t>(size) &&
          mmap(start, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
      close(file);
      return mapped;
    }
  };
  enum Kind { kCode, kConstants, kData };

  std::array<Area, 3> areas_;
  llvm::sys::OwningMemoryBlock mapping_;
};

class LoadedKernel {
 public:
  // Returns the reason for a failure, or an empty string.
  std::string load(llvm::MemoryBufferRef bytes) {
    auto file = llvm::object::ObjectFile::createObjectFile(bytes);
    if (!file) return llvm::toString(file.takeError());
    if (!(*file)->isRelocatableObject()) return "it is not an object file";
    // LLVM would end the process at a symbol that it cannot find, or at a file that is cut short.
    std::string problem = validate(**file);
    if (!problem.empty()) return problem;
    const auto loaded = linker_.loadObject(**file);
    if (!linker_.hasError()) linker_.resolveRelocations();
    if (linker_.hasError()) return linker_.getErrorString().str();
    image_.finalizeMemory(&problem);
    if (problem.empty()) registration_.emplace(loaded->getObjectForDebug(**file));
    return problem;
  }

  void* symbol(const char* name) const { return linker_.getSymbolLocalAddress(name); }

 private:
  static std::string validate(const llvm::object::ObjectFile& object) {
    for (const auto& section : object.sections()) {
      if (auto contents = section.getContents(); !contents) return llvm::toString(contents.takeError());
    }
    for (const auto& symbol : object.symbols()) {
      auto name = symbol.getName();
      if (!name) return llvm::toString(name.takeError());
      auto flags = symbol.getFlags();
      if (!flags) return llvm::toString(flags.takeError());
      const bool is_external = (*flags & llvm::object::SymbolRef::SF_Undefined) != 0 && !name->empty() &&
                               *name != "_GLOBAL_OFFSET_TABLE_";
      if (is_external && address_of_external_symbol(name->str()) == nullptr)
        return "undefined symbol: " + name->str();
    }
    return "";
  }

  Image image_;
  ExternalSymbols external_;
  llvm::RuntimeDyld linker_{image_, external_};
  std::optional<clb_kernel_symbols::JitRegistration> registration_;
};

}  // namespace

extern "C" {

bool clb_link_kernel(const char* object, const char* loadable) {
  return !llvm::sys::fs::copy_file(object, loadable);
}

void* clb_load_kernel(const char* path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  auto kernel = std::make_unique<LoadedKernel>();
  return file && kernel->load(**file).empty() ? kernel.release() : nullptr;
}

void* clb_load_object(const char* object, size_t size) {
  auto kernel = std::make_unique<LoadedKernel>();
  const std::string problem = kernel->load({{object, size}, "kernel"});
  if (problem.empty()) return kernel.release();
  llvm::errs() << "PoCL: cannot load a kernel: " << problem << "\n";
  return nullptr;
}

void* clb_kernel_symbol(void* kernel, const char* name) {
  return static_cast<LoadedKernel*>(kernel)->symbol(name);
}

void clb_unload_kernel(void* kernel) {
  delete static_cast<LoadedKernel*>(kernel);
}
}

}  // namespace clb_kernel_loader
