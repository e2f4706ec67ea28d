#include "recipe/host_data.hpp"

#include "base/embedded.hpp"
#include "recipe/table.hpp"

namespace clb {
namespace {

toml::table embedded_document(const std::string& path) {
  return parse_document(embedded_files().at(path), path);
}

std::vector<Family> read_families() {
  const toml::table document = embedded_document("recipes/host/distributions.toml");
  std::vector<Family> families;
  for (const auto& table : Table(document, {})
                               .tables("family", {"name", "ids", "manager", "static_llvm", "llvm_packages",
                                                  "llvm_licenses", "loader", "remedies"})) {
    Family& family = families.emplace_back(
        Family{table.text("name"), table.texts("ids"), parse_enum<PackageManagerKind>(table.text("manager")),
               table.flag("static_llvm"), table.texts("llvm_packages"), table.texts("llvm_licenses")});
    for (const auto& loader : table.tables("loader", {"package", "development"})) {
      family.loaders.push_back({loader.text("package"), loader.texts("development")});
    }
    const Table remedies = table.table("remedies", {"reinstall", "find_provider", "kernel_link_packages"});
    family.remedies = {remedies.text("reinstall"), remedies.text("find_provider"),
                       remedies.texts("kernel_link_packages")};
  }
  return families;
}

}  // namespace

const std::vector<Family>& known_families() {
  static const std::vector<Family> families = read_families();
  return families;
}

Architecture architecture_named(const std::string& name) {
  const toml::table document = embedded_document("recipes/host/architectures.toml");
  Architecture architecture{.name = name};
  for (const auto& table : Table(document, {}).tables("architecture", {"name", "llvm_target", "cpu"})) {
    if (table.text("name") != name) continue;
    architecture.llvm_target = table.text("llvm_target");
    for (const auto& cpu : table.tables("cpu", {"name", "features"})) {
      architecture.cpus.push_back({cpu.text("name"), cpu.texts("features")});
    }
  }
  return architecture;
}

}  // namespace clb
