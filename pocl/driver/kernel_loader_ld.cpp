// Links a kernel with ld alone, against the very libm, libgcc_s and libc that the process uses. PoCL would go
// through Clang's driver, which needs a GCC installation and the C library's development files.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

#include "kernel_loader.h"

namespace {

// The file that the dynamic loader uses for a SONAME; empty if there is none.
std::string path_of_library(const char* soname) {
  void* handle = dlopen(soname, RTLD_LAZY);
  if (handle == nullptr) return "";
  link_map* map = nullptr;
  std::string path = dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
  dlclose(handle);
  return path;
}

}  // namespace

bool clb_link_kernel(const char* object, const char* loadable) {
  using namespace llvm;
  // The system's linker comes first: PATH may be unset, or lead to a cross one.
  ErrorOr<std::string> linker = sys::findProgramByName("ld", {"/usr/bin", "/bin", "/usr/local/bin"});
  if (!linker) linker = sys::findProgramByName("ld");
  if (!linker) {
    errs() << "PoCL: cannot link a kernel: 'ld' was not found; install binutils\n";
    return false;
  }

  // Code generation leaves calls to maths functions, half conversions and memcpy.
  const std::string libraries[] = {path_of_library(LIBM_SO), path_of_library(LIBGCC_S_SO),
                                   path_of_library(LIBC_SO)};
  SmallVector<StringRef, 12> words = {*linker,  "-shared", "--eh-frame-hdr", "-o",
                                      loadable, object,    "--as-needed"};
  for (const std::string& path : libraries)
    if (!path.empty()) words.push_back(path);

  std::string problem;
  bool not_started = false;
  const int status = sys::ExecuteAndWait(*linker, words, /*Env=*/{}, /*Redirects=*/{}, /*SecondsToWait=*/0,
                                         /*MemoryLimit=*/0, &problem, &not_started);
  // A program that ignores SIGCHLD, or reaps every child, leaves no status to wait for. ld has ended by then,
  // and it deletes its output when it fails.
  uint64_t size = 0;
  if (status == 0 || (status == -1 && !not_started && !sys::fs::file_size(loadable, size) && size > 0))
    return true;
  errs() << "PoCL: cannot link a kernel: " << *linker << " ended with status " << status
         << (problem.empty() ? "" : ": ") << problem << "\n";
  return false;
}

void* clb_load_kernel(const char* path) {
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void* clb_load_object(const char* /*object*/, size_t /*size*/) {
  const char* problem = dlerror();
  llvm::errs() << "PoCL: cannot load a kernel: "
               << (problem != nullptr ? problem : "the kernel cache cannot be written") << "\n";
  return nullptr;
}

void* clb_kernel_symbol(void* kernel, const char* name) {
  return dlsym(kernel, name);
}

void clb_unload_kernel(void* kernel) {
  dlclose(kernel);
}
