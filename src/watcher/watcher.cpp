// Preloaded into the program of `doctor -- PROGRAM`. A loader's first act is to ask for OCL_ICD_VENDORS, and
// at that moment this writes down the variables as the program has left them. It changes no answer, and
// needs only the C library.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

char* find_variable(const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return nullptr;
}

// Writes them beside the dynamic linker's log of this process.
void write_variables() {
  const char* log = find_variable("LD_DEBUG_OUTPUT");
  std::array<char, PATH_MAX> path{};
  if (log == nullptr || std::snprintf(path.data(), path.size(), "%s.%d.variables", log, getpid()) < 0) return;
  const int file = open(path.data(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return;
  char** entry = environ;
  while (*entry != nullptr && write(file, *entry, std::strlen(*entry) + 1) > 0) ++entry;
  close(file);
}

char* watched_variable(const char* name, void* caller) {
  Dl_info place{};
  if (std::strcmp(name, "OCL_ICD_VENDORS") == 0 && dladdr(caller, &place) != 0 &&
      std::strstr(place.dli_fname, "libOpenCL") != nullptr) {
    write_variables();
  }
  return find_variable(name);
}

}  // namespace

extern "C" char* getenv(const char* name) noexcept {
  return watched_variable(name, __builtin_return_address(0));
}

extern "C" char* secure_getenv(const char* name) noexcept {
  return getauxval(AT_SECURE) != 0 ? nullptr : watched_variable(name, __builtin_return_address(0));
}
