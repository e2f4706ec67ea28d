#include "recipe/known_runtimes.hpp"

#include "base/embedded.hpp"
#include "recipe/table.hpp"

namespace clb {
namespace {

KnownRuntime read_known_runtime(const Table& table) {
  const auto setting = [&](const char* key) {
    const Table inner = table.table(key, {"variable", "value"});
    return VariableSetting{inner.text_or("variable", ""), inner.text_or("value", "")};
  };
  const Table node = table.table("needed_node", {"path", "command"});
  return {.title = table.text("title"),
          .libraries = table.texts("libraries"),
          .icd = table.text("icd"),
          .folders = table.texts("folders"),
          .hardware = table.flag("hardware"),
          .pci_vendors = table.texts("pci_vendors"),
          .nodes = table.texts("nodes"),
          .needed_node = node.text_or("path", ""),
          .needed_node_command = node.text_or("command", ""),
          .enable = setting("enable"),
          .cache = setting("cache"),
          .threads = table.text_or("threads", ""),
          .optional_icd = table.flag("optional_icd"),
          .replaceable = table.flag("replaceable"),
          .packages = table.text_map("packages")};
}

RuntimeTable read_runtime_table() {
  const std::string path = "recipes/host/runtimes.toml";
  const toml::table document = parse_document(embedded_files().at(path), path);
  const Table top(document,
                  {"format", "library_folders", "stray_icd_files", "clashing_libraries", "runtime"});
  RuntimeTable result{top.texts("library_folders"), top.texts("stray_icd_files"),
                      top.texts("clashing_libraries")};
  for (const auto& table : top.tables("runtime", {"title", "libraries", "icd", "folders", "hardware",
                                                  "pci_vendors", "nodes", "needed_node", "enable", "cache",
                                                  "threads", "optional_icd", "replaceable", "packages"})) {
    result.runtimes.push_back(read_known_runtime(table));
  }
  return result;
}

}  // namespace

const KnownRuntime* RuntimeTable::recognise(const std::string& file_name) const {
  for (const auto& runtime : runtimes) {
    for (const auto& start : runtime.libraries) {
      if (file_name.starts_with(start)) return &runtime;
    }
  }
  return nullptr;
}

const RuntimeTable& known_runtimes() {
  static const RuntimeTable table = read_runtime_table();
  return table;
}

}  // namespace clb
