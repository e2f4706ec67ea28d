#include "build/elf_names.hpp"

#include <dlfcn.h>

#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "support.hpp"

namespace clb {
namespace {

constexpr const char* kUnwinder = "libgcc_s.so.1";

// A real library with versioned symbols, which every C++ program has loaded.
fs::path copy_unwinder(const TempFolder& folder) {
  Dl_info found{};
  dladdr(dlsym(dlopen(kUnwinder, RTLD_NOW), "_Unwind_Resume"), &found);
  fs::copy_file(found.dli_fname, folder.path() / "copy.so");
  return folder.path() / "copy.so";
}

}  // namespace

TEST(ElfNames, ALibraryAndItsVersionsAreRenamedAndItStillLoads) {
  const TempFolder folder;
  const fs::path file = copy_unwinder(folder);
  make_names_private(file, {kUnwinder}, "xy");

  const ElfNames names = read_elf_names(file).value_or(ElfNames{});
  EXPECT_EQ(names.soname, "xybgcc_s.so.1");
  EXPECT_THAT(names.needed, testing::Contains("libc.so.6"));
  void* library = dlopen(file.c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr);
  EXPECT_NE(dlvsym(library, "_Unwind_Resume", "xyC_3.0"), nullptr);
  EXPECT_EQ(dlvsym(library, "_Unwind_Resume", "GCC_3.0"), nullptr);
}

TEST(ElfNames, TextHasNoneAndAFileThatIsCutShortIsRefused) {
  const TempFolder folder;
  const fs::path file = copy_unwinder(folder);
  fs::resize_file(file, 2000);
  EXPECT_THAT(refusal_of([&] { read_elf_names(file); }), HasSubstr("is cut short"));
  write_file(file, "INPUT(libgcc.a)\n");
  EXPECT_FALSE(read_elf_names(file));
}

}  // namespace clb
