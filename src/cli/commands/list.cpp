#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "plan/origin.hpp"

namespace clb {
namespace {

// Returns the versions that any origin has, newest first.
std::vector<Version> versions_of(const Recipe& recipe, const std::string& architecture) {
  std::vector<Version> versions;
  for (const Origin* origin : all_origins()) {
    for (const auto& offered : origin->versions(recipe, architecture))
      append_new(versions, std::vector{offered.version});
  }
  std::ranges::sort(versions, std::greater());
  return versions;
}

Json list_release(const Recipe& recipe, const Version& version, const Generation& active,
                  const std::string& architecture, std::vector<Strings>& rows) {
  const auto source = std::ranges::find(recipe.releases, version, &Release::version);

  const bool has_source = source != recipe.releases.end();

  const bool is_default =
      version == (recipe.releases.empty() ? recipe.channel.releases.front().version
                                          : candidate_releases(recipe, {}).front()->version);
  const bool in_use = std::ranges::any_of(active.of_recipe(recipe.name), [&](const Component& component) {
    return component.is_in_store() && component.version == version.text();
  });
  const auto llvm = has_source ? source->llvm : std::nullopt;
  Strings origins;
  Strings& row = rows.emplace_back(Strings{recipe.name + "@" + version.text()});
  for (const Origin* origin : all_origins()) {
    // A packaged runtime has a row of its own, since only the package manager knows its version.
    if (!origin->traits.uses_store) continue;
    const auto offered = origin->versions(recipe, architecture);
    const auto found = std::ranges::find(offered, version, &OfferedVersion::version);
    row.push_back(found == offered.end() ? "" : found->text);
    if (found != offered.end()) origins.push_back(origin->traits.name);
  }
  row.push_back(join(without({is_default ? "default" : "", in_use ? "active" : ""}, {""}), ", "));
  return {
      {"version", version.text()},
      {"from", origins},
      {"tested", has_source ? source->tested : true},
      {"vanilla_only", has_source && source->needs_vanilla_on(architecture)},
      {"default", is_default},
      {"active", in_use},
      {"llvm", llvm ? Json{{"min", llvm->min}, {"max", llvm->max}, {"preferred", llvm->preferred}} : Json()}};
}

int run_list(Context& context, const Arguments& /*arguments*/) {
  const State state = context.layout().prefix.read_state();
  const std::string architecture = detect_cpu().architecture.name;
  Json& recipes = context.result()["recipes"] = Json::array();
  for (const auto& [name, recipe] : context.catalog().recipes()) {
    const auto built = state.active().find_build(name);
    Json releases = Json::array();
    std::vector<Strings> rows;
    for (const auto& version : versions_of(recipe, architecture))
      releases.push_back(list_release(recipe, version, state.active(), architecture, rows));
    if (!recipe.distro_by_family.empty()) {
      rows.push_back(
          {name, "distro (packaged)", "", state.active().find(name) != nullptr && !built ? "active" : ""});
    }
    if (rows.empty()) rows.push_back({"not available for " + architecture});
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
  return {.name = "list",
          .summary = "Show what can be installed, and where each version can come from",
          .run = run_list};
}

}  // namespace clb
