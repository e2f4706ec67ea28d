#include "plan/options.hpp"

namespace clb {
namespace {

constexpr std::string_view kDefineLabel = "-D";
constexpr std::string_view kVariableLabel = "$";

// Returns the build options that differ from their defaults, keyed by name.
Variables build_options(const InstallOptions& options) {
  Variables given{{"--toolchain", spelling(options.toolchain)},
                  {"--llvm", options.llvm_major ? std::to_string(*options.llvm_major) : ""},
                  {"--llvm-config", options.named_llvm ? options.named_llvm->config.string() : ""},
                  {"--link", spelling(options.link)},
                  {"--cpu", options.cpu.is_portable() ? "" : options.cpu.text()},
                  {"--vanilla", options.vanilla ? "true" : ""}};
  std::erase_if(given, [](const auto& entry) { return entry.second.empty(); });
  for (const auto& [name, value] : options.defines) given[std::string(kDefineLabel) + name] = value;
  return given;
}

}  // namespace

std::string InstallOptions::build_option() const {
  const Variables given = build_options(*this);
  return given.empty() ? "" : given.begin()->first;
}

Variables InstallOptions::record(const TypedName& typed) const {
  Variables asked = build_options(*this);
  asked["version"] = typed.version_text();
  for (const auto& [name, value] : compilers) asked[std::string(kVariableLabel) + name] = value;
  return asked;
}

InstallOptions InstallOptions::recalled(const Variables& asked, const Architecture& architecture) {
  InstallOptions options;
  for (const auto& [name, value] : asked) {
    if (name == "--toolchain") options.toolchain = parse_enum<ToolchainMode>(value);
    if (name == "--llvm") options.llvm_major = static_cast<int>(parse_integer(value).value_or(0));
    if (name == "--llvm-config") options.named_llvm = inspect_llvm(value, architecture);
    if (name == "--link") options.link = parse_enum<LinkMode>(value);
    if (name == "--cpu") options.cpu = CpuChoice::parse(value);
    if (name == "--vanilla") options.vanilla = true;
    if (name.starts_with(kDefineLabel)) options.defines[name.substr(kDefineLabel.size())] = value;
    if (name.starts_with(kVariableLabel)) options.compilers[name.substr(kVariableLabel.size())] = value;
  }
  return options;
}

}  // namespace clb
