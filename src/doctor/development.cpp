#include "doctor/checks.hpp"
#include "host/llvm.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "os/trusted_program.hpp"

namespace clb {
namespace {

// Returns the compiler's error output, or an empty text if it succeeds.
std::string compiler_errors(const CheckContext& context, const fs::path& compiler, Strings arguments) {
  const TempFolder output(scratch_folder(), "clbootstrap-compile-");
  arguments.insert(arguments.begin(), {compiler, "-x", "c", "/dev/null", "-o", output.path() / "out"});
  Environment environment = context.environment;
  environment["LC_ALL"] = "C";
  const ProcessResult outcome =
      run({.argv = arguments, .environment = environment, .timeout = context.target.options.timeout});
  return outcome.succeeded()
             ? ""
             : trim(outcome.errors + "\n" + (outcome.errors.empty() ? outcome.status_text() : ""));
}

}  // namespace

// This names the installed loader's development packages. Another loader's would replace it, and remove what
// depends on it.
std::string development_files_fix(const CheckContext& context) {
  if (context.target.generation.loader() != nullptr)
    return fmt::format("eval \"$({} env)\"", context.target.command);
  const LoaderPackage* loader = context.loader_package();
  if (loader != nullptr) {
    const Strings missing = context.target.packages->inventory().missing(loader->development);
    if (!missing.empty()) return context.install_command(missing);
  }
  return context.target.command + " install sdk";
}

void check_development_files(CheckContext& context) {
  auto compiler = find_trusted_program("cc");
  if (!compiler) compiler = find_trusted_program("clang");
  // Without a compiler, nobody builds programs here.
  if (!compiler) return;
  // It says nothing about OpenCL if the compiler fails without it too.
  const auto errors_about = [&](const Strings& opencl, const Strings& plain) {
    const std::string errors = compiler_errors(context, *compiler, opencl);
    return errors.empty() || !compiler_errors(context, *compiler, plain).empty() ? "" : errors;
  };
  const std::string header = errors_about({"-E", "-include", "CL/cl.h"}, {"-E", "-include", "stdlib.h"});
  if (!header.empty()) {
    context.report({"headers-missing", Severity::warning, "CL/cl.h",
                    "OpenCL programs cannot be compiled here: the compiler does not find CL/cl.h.",
                    development_files_fix(context), last_lines(header, 3)});
  }
  const std::string link = errors_about({"-shared", "-nostdlib", "-lOpenCL"}, {"-shared", "-nostdlib"});
  if (!link.empty()) {
    context.report({"link-library-missing", Severity::warning, "libOpenCL.so",
                    "OpenCL programs cannot be linked here: -lOpenCL needs libOpenCL.so, from the loader's "
                    "development package.",
                    development_files_fix(context), last_lines(link, 3)});
  }
}

void check_llvm(CheckContext& context) {
  // This check matters only to someone who has no runtime, and no other LLVM to build one with.
  if (context.working_devices() > 0) return;
  const std::vector<Llvm> llvms = find_llvms(detect_cpu().architecture);
  if (std::ranges::any_of(llvms, [](const Llvm& llvm) { return llvm.defects.empty() && llvm.has_shared; }))
    return;
  for (const auto& llvm : llvms) {
    // Without its headers it was not installed for building.
    if (has(llvm.defects, "no LLVM headers")) continue;
    Strings defects = llvm.defects;
    // A build of ours can do without, but PoCL's own default is to link it.
    if (defects.empty() && llvm.packaged && !llvm.has_shared) defects.emplace_back("no libclang-cpp.so");
    if (defects.empty()) continue;
    Strings packages = llvm.packaged && context.distribution.family && context.target.packages != nullptr
                           ? context.distribution.family->llvm_packages
                           : Strings{};
    for (auto& package : packages)
      package = replace_all(package, "{llvm}", std::to_string(llvm.major_version()));
    if (!packages.empty()) packages = context.target.packages->inventory().missing(packages);
    context.report(
        {"llvm-incomplete", Severity::note, llvm.config,
         fmt::format("PoCL cannot be built by hand with LLVM {} ({}): {}.", llvm.major_version(),
                     llvm.config.string(), listing(defects)),
         packages.empty() ? context.target.command + " check" : context.install_command(packages)});
  }
}

}  // namespace clb
