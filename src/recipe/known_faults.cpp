#include "recipe/known_faults.hpp"

#include "base/embedded.hpp"
#include "recipe/table.hpp"

namespace clb {

std::string known_fault(const std::string& platform, const Version& version, bool has_our_compiler) {
  const std::string path = "recipes/host/known-faults.toml";
  const toml::table document = parse_document(embedded_files().at(path), path);
  const Table top(document, {"format", "runtime"});
  for (const auto& table : top.tables("runtime", {"platform", "up_to", "ours", "fault"})) {
    const Version newest = table.version("up_to");
    if (table.text("platform") == platform && table.flag("ours") == has_our_compiler &&
        (version <= newest || version.starts_with(newest)))
      return table.text("fault");
  }
  return "";
}

}  // namespace clb
