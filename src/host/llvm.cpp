#include "host/llvm.hpp"

#include <set>

#include "base/error.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

// Matches llvm-config, llvm-config-16, llvm-config16 and llvm-config-6.0.
bool is_llvm_config_name(const std::string& name) {
  constexpr std::string_view kStem = "llvm-config";
  return name.starts_with(kStem) && name.find_first_not_of("-.0123456789", kStem.size()) == std::string::npos;
}

std::vector<fs::path> llvm_search_folders() {
  std::vector<fs::path> folders;
  for (const fs::path prefix : split(variable("CMAKE_PREFIX_PATH").value_or(""), ':'))
    folders.push_back(prefix / "bin");
  append_new(folders, split(variable("PATH").value_or("") + ":" + kSystemPath, ':'));
  for (const char* parent : {"/usr/lib", "/usr/lib64", "/usr/lib/llvm"}) {
    for (const auto& folder : list_folder(parent)) {
      if (contains(folder.string(), "/llvm")) folders.push_back(folder / "bin");
    }
  }
  std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
  return folders;
}

ProcessResult ask_llvm_tool(Strings argv) {
  return run({.argv = std::move(argv),
              .environment = clean_environment({"LD_LIBRARY_PATH"}),
              .timeout = std::chrono::seconds(30)});
}

std::optional<std::string> clang_defect(const Llvm& llvm) {
  const fs::path clang = llvm.bin_folder / "clang";
  if (!find_program(clang) || !find_program(llvm.bin_folder / "clang++")) return "no clang";
  const ProcessResult outcome = ask_llvm_tool({clang, "--version"});
  constexpr std::string_view kMarker = "clang version ";
  const auto at = outcome.output.find(kMarker);
  if (at == std::string::npos) return fmt::format("its clang {}", outcome.status_text());
  const int clang_major =
      Version::parse_leading(outcome.output.substr(at + kMarker.size())).value_or(Version()).first();
  if (clang_major != llvm.major_version()) return fmt::format("its clang is of LLVM {}", clang_major);
  return std::nullopt;
}

void check_llvm_files(Llvm& llvm) {
  const auto has_any = [&](const Strings& names) {
    std::error_code ignored;
    return std::any_of(names.begin(), names.end(),
                       [&](const auto& name) { return fs::exists(llvm.lib_folder / name, ignored); });
  };
  const bool shared_llvm = has_any({"libLLVM.so", fmt::format("libLLVM-{}.so", llvm.major_version())});
  llvm.has_shared = shared_llvm && has_any({"libclang-cpp.so"});
  llvm.has_static = has_any({"libLLVMCore.a"}) && has_any({"libclangBasic.a"});

  if (const auto defect = clang_defect(llvm)) llvm.defects.push_back(*defect);
  for (const char* tool : {"llc", "opt", "llvm-link", "llvm-as", "llvm-dis", "lli"}) {
    if (!find_program(llvm.bin_folder / tool)) llvm.defects.push_back(fmt::format("no {}", tool));
  }
  if (!path_exists(llvm.include_folder / "llvm/IR/Module.h")) llvm.defects.emplace_back("no LLVM headers");
  if (!path_exists(llvm.include_folder / "clang/Basic/Version.h"))
    llvm.defects.emplace_back("no Clang headers");
  if (!llvm.has_shared && !llvm.has_static) {
    llvm.defects.emplace_back(shared_llvm || has_any({"libLLVMCore.a"}) ? "no Clang libraries"
                                                                        : "no LLVM libraries");
  }
}

}  // namespace

Llvm inspect_llvm(const fs::path& config, const Architecture& architecture) {
  const auto program = find_program(config);
  if (!program)
    throw Error("{} is not a program", config.string())
        .hint("--llvm-config takes the path of an llvm-config");
  const ProcessResult outcome =
      ask_llvm_tool({*program, "--version", "--bindir", "--libdir", "--includedir", "--targets-built"});
  const Strings answers = lines(outcome.output);
  const auto version = answers.size() == 5 ? Version::parse_leading(answers[0]) : std::nullopt;
  if (!outcome.succeeded() || !version) {
    throw Error("{} does not answer as llvm-config does", config.string())
        .quoting(last_lines(outcome.errors, 3));
  }
  Llvm llvm{.config = *program,
            .version = *version,
            .bin_folder = answers[1],
            .lib_folder = answers[2],
            .include_folder = answers[3]};
  llvm.packaged = is_within(llvm.lib_folder, "/usr") && !is_within(llvm.lib_folder, "/usr/local");
  check_llvm_files(llvm);
  if (!architecture.llvm_target.empty() && !has(words(answers[4]), architecture.llvm_target)) {
    llvm.defects.push_back(fmt::format("no {} target", architecture.llvm_target));
  }
  return llvm;
}

std::vector<Llvm> find_llvms(const Architecture& architecture) {
  std::vector<Llvm> found;
  std::set<fs::path> seen;
  const auto is_new = [&](const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return !error && seen.insert(real).second;
  };
  for (const auto& folder : llvm_search_folders()) {
    if (!is_new(folder)) continue;
    for (const auto& file : list_folder(folder)) {
      if (!is_llvm_config_name(file.filename()) || !is_trusted_file(file) || !is_new(file)) continue;
      try {
        Llvm llvm = inspect_llvm(file, architecture);
        if (seen.insert(llvm.lib_folder / llvm.version.text()).second) found.push_back(std::move(llvm));
      } catch (const Error& error) {
        // An llvm-config that does not work is ignored.
        if (error.kind == ErrorKind::interrupted) throw;
      }
    }
  }
  return found;
}

}  // namespace clb
