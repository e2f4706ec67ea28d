#include "cli/commands/commands.hpp"
#include "cli/context.hpp"

namespace clb {
namespace {

int run_list(Context& context, const Arguments& /*arguments*/) {
  const State state = context.site().prefix.read_state();
  Json& recipes = context.result()["recipes"] = Json::array();
  for (const auto& [name, recipe] : context.catalog().recipes()) {
    const auto built = state.active().find_build(name);
    const auto preferred = candidate_releases(recipe, {});
    Json releases = Json::array();
    std::vector<Strings> rows;
    for (const auto& release : recipe.releases) {
      const bool in_use = built && built->version == release.version.text();
      const bool is_default = &release == preferred.front();
      rows.push_back({name + "@" + release.version.text(), release.llvm ? "LLVM " + release.llvm->text() : "",
                      std::string(release.tested ? "tested" : "untested") + (is_default ? ", default" : ""),
                      in_use ? "active" : ""});
      releases.push_back({{"version", release.version.text()},
                          {"tested", release.tested},
                          {"default", is_default},
                          {"active", in_use},
                          {"llvm", release.llvm ? Json{{"min", release.llvm->min},
                                                       {"max", release.llvm->max},
                                                       {"preferred", release.llvm->preferred}}
                                                : Json()}});
    }
    if (!recipe.distro_by_family.empty()) {
      rows.push_back({name + " --from distro", "", "packaged",
                      state.active().find(name) != nullptr && !built ? "active" : ""});
    }
    context.print(fmt::format("{}{}\n{}", recipe.title, recipe.summary.empty() ? "" : ": " + recipe.summary,
                              indented(table_text(rows), "  ")));
    recipes.push_back({{"name", name},
                       {"title", recipe.title},
                       {"summary", recipe.summary},
                       {"releases", releases},
                       {"kind", recipe.is_runtime() ? "runtime" : "kit"},
                       {"packaged", !recipe.distro_by_family.empty()}});
  }
  return 0;
}

}  // namespace

CommandSpec list_command() {
  return {.name = "list", .summary = "Show what can be installed", .run = run_list};
}

}  // namespace clb
