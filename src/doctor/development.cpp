#include "doctor/checks.hpp"
#include "host/llvm.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "os/trusted_program.hpp"

namespace clb {
namespace {

// The compiler's complaint. Empty if it has none.
std::string compiler_complaint(const Examination& exam, const fs::path& compiler, Strings arguments) {
  const TempFolder output(scratch_folder(), "clbootstrap-compile-");
  arguments.insert(arguments.begin(), {compiler, "-x", "c", "/dev/null", "-o", output.path() / "out"});
  Environment environment = exam.environment;
  environment["LC_ALL"] = "C";
  const Outcome outcome =
      run({.argv = arguments, .environment = environment, .timeout = exam.patient.options.timeout});
  return outcome.succeeded() ? ""
                             : trim(outcome.errors + "\n" + (outcome.errors.empty() ? outcome.ending() : ""));
}

}  // namespace

// The installed loader's own: another loader's would replace it, and remove what depends on it.
std::string development_cure(const Examination& exam) {
  if (exam.patient.generation.loader() != nullptr)
    return fmt::format("eval \"$({} env)\"", exam.patient.command);
  const LoaderPackage* loader = exam.loader_package();
  if (loader != nullptr) {
    const Strings missing = exam.patient.packages->inventory().missing(loader->development);
    if (!missing.empty()) return exam.install_command(missing);
  }
  return exam.patient.command + " install sdk";
}

void check_development_files(Examination& exam) {
  auto compiler = find_trusted_program("cc");
  if (!compiler) compiler = find_trusted_program("clang");
  // Nobody builds programs here.
  if (!compiler) return;
  // It says nothing about OpenCL if the compiler fails without it too.
  const auto complaint_about = [&](const Strings& opencl, const Strings& plain) {
    const std::string complaint = compiler_complaint(exam, *compiler, opencl);
    return complaint.empty() || !compiler_complaint(exam, *compiler, plain).empty() ? "" : complaint;
  };
  const std::string header = complaint_about({"-E", "-include", "CL/cl.h"}, {"-E", "-include", "stdlib.h"});
  if (!header.empty()) {
    exam.report({"headers-missing", Severity::warning, "CL/cl.h",
                 "OpenCL programs cannot be compiled here: the compiler does not find CL/cl.h.",
                 development_cure(exam), last_lines(header, 3)});
  }
  const std::string link = complaint_about({"-shared", "-nostdlib", "-lOpenCL"}, {"-shared", "-nostdlib"});
  if (!link.empty()) {
    exam.report({"link-library-missing", Severity::warning, "libOpenCL.so",
                 "OpenCL programs cannot be linked here: -lOpenCL needs libOpenCL.so, from the loader's "
                 "development package.",
                 development_cure(exam), last_lines(link, 3)});
  }
}

void check_llvm(Examination& exam) {
  // It matters only to someone who has no runtime, and no other LLVM to build one with.
  if (exam.working_devices() > 0) return;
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
    Strings packages = llvm.packaged && exam.distribution.family && exam.patient.packages != nullptr
                           ? exam.distribution.family->llvm_packages
                           : Strings{};
    for (auto& package : packages)
      package = replace_all(package, "{llvm}", std::to_string(llvm.major_version()));
    if (!packages.empty()) packages = exam.patient.packages->inventory().missing(packages);
    exam.report({"llvm-incomplete", Severity::note, llvm.config,
                 fmt::format("PoCL cannot be built by hand with LLVM {} ({}): {}.", llvm.major_version(),
                             llvm.config.string(), listing(defects)),
                 packages.empty() ? exam.patient.command + " check" : exam.install_command(packages)});
  }
}

}  // namespace clb
