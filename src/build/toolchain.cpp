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
  if (spec.cpu.is_portable()) return {.name = spec.cpu.text()};
  if (!llvm) return {.name = spec.cpu.text(), .features = spec.cpu.is_native() ? host.features : Strings{}};
  if (spec.cpu.is_native()) return native_target(*llvm, host);
  TargetCpu target = named_target(*llvm, host, spec.cpu.name);
  if (const Strings lacking = without(target.features, host.features); !lacking.empty()) {
    throw Error("a build for {} could not be verified here: this CPU lacks {}", spec.cpu.name,
                listing(lacking, 4))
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
  environment.insert(spec.compilers.begin(), spec.compilers.end());
  return environment;
}

// The system's folders stay on PATH, since the build still needs a shell and basic utilities.
Environment pinned_environment(const fs::path& prefix, const Cpu& host) {
  Environment environment = clean_environment();
  environment["PATH"] = (prefix / "bin").string() + ":" + environment["PATH"];
  const fs::path sysroot = prefix / (host.architecture.name + "-conda-linux-gnu/sysroot/usr");
  environment["CMAKE_PREFIX_PATH"] = prefix.string() + ":" + sysroot.string();
  environment["PKG_CONFIG_LIBDIR"] = prefix / "lib/pkgconfig";
  return environment;
}

Llvm pinned_llvm(const fs::path& prefix, const Cpu& host) {
  Llvm llvm = inspect_llvm(prefix / "bin/llvm-config", host.architecture);
  llvm.packaged = false;
  if (llvm.complete()) return llvm;
  throw Error("the pinned LLVM in {} has {}", prefix.string(), listing(llvm.defects))
      .hint("`clbootstrap gc` deletes it, and the next build unpacks it anew");
}

}  // namespace

Toolchain resolve_toolchain(const BuildSpec& spec, const std::optional<UnpackedToolchain>& pinned,
                            const Cpu& host, bool keep_paths) {
  Toolchain toolchain{pinned};
  if (spec.llvm)
    toolchain.llvm = pinned ? pinned_llvm(pinned->prefix, host) : installed_llvm(*spec.llvm, host);
  toolchain.environment =
      pinned ? pinned_environment(pinned->prefix, host) : build_environment(spec, toolchain.llvm, keep_paths);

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
  if (pinned) toolchain.versions["pinned"] = spec.pinned->name;
  return toolchain;
}

}  // namespace clb
