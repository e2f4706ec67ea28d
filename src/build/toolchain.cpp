#include "build/toolchain.hpp"

#include "os/process.hpp"

namespace clb {
namespace {

Llvm installed_llvm(const LlvmChoice& choice, const Cpu& host) {
  if (choice.installed) return *choice.installed;
  for (const auto& llvm : find_llvms(host.architecture)) {
    if (!llvm.packaged || llvm.major_version() != choice.major_version) continue;
    if (!llvm.complete())
      throw Error("LLVM {} has {}, although its packages are installed", choice.major_version,
                  listing(llvm.defects));
    if (choice.static_link && !llvm.has_static) {
      throw Error("LLVM {} was installed without static libraries", choice.major_version)
          .hint("run this again, with --link shared");
    }
    return llvm;
  }
  throw Error("the packages of LLVM {} brought no llvm-config", choice.major_version)
      .hint("name it with --llvm-config PATH");
}

TargetCpu target_of(const BuildSpec& spec, const std::optional<Llvm>& llvm, const Cpu& host) {
  if (spec.cpu == "portable") return {.name = spec.cpu};
  if (!llvm) return {.name = spec.cpu, .features = spec.cpu == "native" ? host.features : Strings{}};
  if (spec.cpu == "native") return native_target(*llvm, host);
  TargetCpu target = named_target(*llvm, host, spec.cpu);
  if (const Strings lacking = without(target.features, host.features); !lacking.empty()) {
    throw Error("a build for {} could not be verified here: this CPU lacks {}", spec.cpu, listing(lacking, 4))
        .hint("leave out --cpu; the portable build runs on both");
  }
  return target;
}

Environment build_environment(const BuildSpec& spec, const std::optional<Llvm>& llvm, bool keep_paths) {
  Environment environment =
      clean_environment(keep_paths ? Strings{"LD_LIBRARY_PATH", "PKG_CONFIG_PATH"} : Strings{});
  std::string& path = environment["PATH"];
  if (const auto own = variable("PATH"); own && keep_paths) path = *own + ":" + path;
  if (llvm) path = llvm->bin_folder.string() + ":" + path;
  environment.insert(spec.toolchain.begin(), spec.toolchain.end());
  return environment;
}

}  // namespace

Toolchain resolve_toolchain(const BuildSpec& spec, const Cpu& host, bool keep_paths) {
  Toolchain toolchain;
  if (spec.llvm) toolchain.llvm = installed_llvm(*spec.llvm, host);
  toolchain.environment = build_environment(spec, toolchain.llvm, keep_paths);

  Strings missing = programs_to_build(spec);
  std::erase_if(missing, [&](const auto& name) {
    return find_program(name, toolchain.environment["PATH"]).has_value();
  });
  if (!missing.empty()) {
    throw Error("cannot build {}: {} {} not in {}", spec.label(), listing(missing),
                missing.size() == 1 ? "is" : "are", toolchain.environment["PATH"]);
  }
  toolchain.cpu = target_of(spec, toolchain.llvm, host);

  for (const char* program : {"cmake", "ninja"}) {
    const Strings said =
        lines(run_checked({.argv = {program, "--version"}, .environment = toolchain.environment}));
    toolchain.versions[program] = said.empty() ? "" : words(said.front()).back();
  }
  if (toolchain.llvm) toolchain.versions["llvm"] = toolchain.llvm->version.text();
  return toolchain;
}

}  // namespace clb
