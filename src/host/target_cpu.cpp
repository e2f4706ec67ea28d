#include "host/target_cpu.hpp"

#include "base/error.hpp"
#include "os/process.hpp"

namespace clb {
namespace {

std::optional<std::string> host_cpu_by_llc(const Llvm& llvm) {
  const Command ask{.argv = {llvm.bin_folder / "llc", "--version"},
                    .environment = clean_environment({"LD_LIBRARY_PATH"})};
  for (const auto& line : lines(run(ask).output)) {
    if (!line.starts_with("Host CPU:")) continue;
    std::string name = words(line).back();
    if (name != "(unknown)" && name != "generic") return name;
  }
  return std::nullopt;
}

// Clang defines __SSE4_2__ for the feature sse4.2, and so on.
Strings x86_features_in(const std::string& macros) {
  const std::string defined = lowercase(macros);
  Strings features = x86_feature_names();
  std::erase_if(features, [&](const auto& name) {
    return !contains(defined, " __" + replace_all(name, ".", "_") + "__ ");
  });
  return features;
}

}  // namespace

TargetCpu named_target(const Llvm& llvm, const Cpu& host, const std::string& name) {
  const bool x86 = host.architecture.llvm_target == "X86";
  const ProcessResult macros = run({.argv = {llvm.bin_folder / "clang", (x86 ? "-march=" : "-mcpu=") + name,
                                             "-dM", "-E", "-x", "c", "/dev/null"},
                                    .environment = clean_environment({"LD_LIBRARY_PATH"})});
  if (!macros.succeeded()) {
    throw Error("LLVM {} does not know a CPU named {}", llvm.major_version(), name)
        .hint("{} --print-supported-cpus lists those that it knows",
              shell_quote((llvm.bin_folder / "clang").string()));
  }
  return {.name = name, .features = x86 ? x86_features_in(macros.output) : Strings{}};
}

TargetCpu native_target(const Llvm& llvm, const Cpu& host) {
  std::string reason = fmt::format("LLVM {} does not know this CPU", llvm.major_version());
  if (const auto name = host_cpu_by_llc(llvm)) {
    TargetCpu target = named_target(llvm, host, *name);
    if (host.architecture.llvm_target != "X86") target.features = host.features;
    const Strings lacking = without(target.features, host.features);
    if (lacking.empty()) return target;
    reason = fmt::format("LLVM {} takes this CPU for {}, but it lacks {}", llvm.major_version(), *name,
                         listing(lacking, 3));
  }
  const std::string fallback = fallback_cpu_name(host);
  if (fallback.empty()) throw Error("{}", reason).hint("name a CPU that it knows, with --cpu NAME");
  TargetCpu target = named_target(llvm, host, fallback);
  target.fallback_reason = reason;
  return target;
}

}  // namespace clb
