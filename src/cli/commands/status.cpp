#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "ops/links/links.hpp"
#include "ops/proof/known_faults.hpp"
#include "os/files.hpp"
#include "plan/origin.hpp"
#include "plan/upgrade.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

Json stored_build_json(const Manifest& manifest) {
  return {{"id", id_of_entry(manifest.entry_name())},
          {"name", manifest.name},
          {"version", manifest.version},
          {"llvm", manifest.built.llvm.empty() ? Json() : Json(*parse_integer(manifest.built.llvm))},
          {"link", spelling(manifest.built.link)},
          {"toolchain", spelling(manifest.built.toolchain())},
          {"cpu", manifest.built.cpu.text()},
          {"tested", manifest.built.tested},
          {"vanilla", manifest.built.vanilla},
          {"patches", manifest.built.patches},
          {"features", manifest.features},
          {"cache_key", manifest.cache_key},
          {"size", manifest.total_size()}};
}

void add_registration(const InstallLayout& layout, const Component& component, Json& json,
                      std::vector<Strings>& rows) {
  const fs::path registration = layout.registration_of(component);
  json.update({{"registration", registration.string()},
               {"conflict", spelling(component.conflict)},
               {"removed_packages", names_of(component.removed_packages)},
               {"set_aside", Json::array()}});
  rows.push_back(
      {"registered",
       registration.string() +
           (path_exists(registration) ? "" : " (missing; `clbootstrap doctor --fix` mends that)")});
  for (const auto& hidden : component.set_aside) {
    const bool is_back = !is_applied(hidden);
    json["set_aside"].push_back({{"file", hidden.file}, {"owner", hidden.owner}, {"back", is_back}});
    rows.push_back(
        {"set aside",
         hidden.file + (hidden.owner.empty() ? "" : " of " + hidden.owner) +
             (is_back
                  ? " (it is back, so both are registered; `clbootstrap doctor --fix` sets it aside again)"
                  : "")});
  }
  for (const auto& removed : component.removed_packages)
    rows.push_back({"removed", "the package " + removed.name});
}

// An unreadable recipe gives only a warning, so that the rest of the status is still shown.
void add_upgrade(Context& context, const Component& component, Json& json, std::vector<Strings>& rows) {
  json["outdated"] = nullptr;
  try {
    const auto upgrade = upgrade_of(component, context.catalog(), context.layout(), context.facts());
    if (!upgrade) return;
    json["outdated"] = upgrade->reason;
    rows.push_back({"out of date",
                    fmt::format("{} (`{} upgrade` mends that)", upgrade->reason, context.tool_command())});
  } catch (const Error& error) {
    context.console().warn(
        fmt::format("whether {} is up to date cannot be told: {}", component.label(), error.what()));
  }
}

void show_links(Context& context, const Generation& active) {
  std::vector<Strings> rows;
  for (const auto& link : links_of(context.layout())) {
    const std::string status = !PythonEnvironment::at(link.environment)         ? "gone"
                               : !is_up_to_date(link, context.layout(), active) ? "out of date"
                               : active.runtimes().empty()                      ? "waiting"
                                                                                : "linked";
    context.result()["links"].push_back({{"environment", link.environment.string()}, {"standing", status}});
    rows.push_back({link.environment, status == "gone"          ? "is gone; `unlink` forgets it"
                                      : status == "out of date" ? "is out of date; `link` mends that"
                                      : status == "waiting"     ? "waits for a runtime"
                                                                : ""});
  }
  if (!rows.empty()) context.print("Linked environments\n" + indented(table_text(rows), "  "));
}

void show_component(Context& context, const Component& component) {
  const InstallLayout& layout = context.layout();
  Json json{{"name", component.recipe()},
            {"version", component.version},
            {"kind", component.is_runtime() ? "runtime" : "kit"},
            {"from", Origin::of(component).traits.name}};
  std::vector<Strings> rows;
  if (!component.is_in_store()) {
    json["package"] = component.package;
    rows.push_back({"package", component.package});
  } else {
    json["library"] = layout.prefix.library_of(component).string();
    const auto manifest = entry_manifest(layout.prefix, component.entry);
    if (manifest) {
      json.update(stored_build_json(*manifest));
      rows.push_back({"build", id_of_entry(component.entry) + ": " + manifest->built.summary()});
      Strings patches;
      for (const fs::path patch : manifest->built.patches) patches.push_back(patch.stem());
      if (Origin::of(*manifest).traits.builds_from_source)
        rows.push_back({"patches", patches.empty() ? "none" : join(patches, ", ")});
      if (!manifest->features.empty()) rows.push_back({"features", join(manifest->features, ", ")});
    }
    rows.push_back({"library", json["library"]});
    if (!entry_damage(layout.prefix, component.entry, CheckDepth::sizes).empty()) {
      context.console().warn(
          fmt::format("the files of {} are damaged; `clbootstrap doctor` says more", component.label()));
    }
  }
  const auto faults = known_faults_of(component, layout.prefix);
  json["known_faults"] = faults.has_value();
  if (faults && faults->rebuild_fixes_it) {
    context.console().warn(fmt::format("{}\nFor the mended one: {} install {}", faults->sentence,
                                       context.tool_command(), component.recipe()));
  } else if (faults) {
    rows.push_back({"faults", faults->sentence});
  }
  add_upgrade(context, component, json, rows);
  if (component.is_runtime()) add_registration(layout, component, json, rows);
  context.print(component.label() + " is active\n" + indented(table_text(rows), "  "));
  context.result()["active"].push_back(json);
}

void show_generations(Context& context, const State& state) {
  std::vector<Generation> generations{*state.find(0)};
  generations.insert(generations.end(), state.generations.begin(), state.generations.end());
  std::vector<Strings> rows;
  for (const auto& generation : generations) {
    Strings contents;
    Json components = Json::array();
    for (const auto& component : generation.components) {
      contents.push_back(fmt::format("{} ({})", component.label(),
                                     !component.is_in_store() ? "packaged" : id_of_entry(component.entry)));
      components.push_back({{"name", component.recipe()},
                            {"version", component.version},
                            {"id", !component.is_in_store() ? Json() : Json(id_of_entry(component.entry))}});
    }
    if (!generation.repairs.empty()) contents.push_back(counted(generation.repairs.size(), "repair"));
    rows.push_back({fmt::format("{} {}", generation.number == state.current ? '*' : ' ', generation.number),
                    generation.created, generation.reason, join(contents, ", ")});
    context.result()["generations"].push_back({{"number", generation.number},
                                               {"parent", generation.parent},
                                               {"created", generation.created},
                                               {"reason", generation.reason},
                                               {"components", components}});
  }
  if (generations.size() > 1) context.print("Generations\n" + indented(table_text(rows), "  "));
}

void show_store(Context& context, std::size_t active_count) {
  const Prefix& prefix = context.layout().prefix;
  std::vector<Strings> rows;
  for (const auto& entry : list_entries(prefix)) {
    const auto manifest = entry_manifest(prefix, entry);
    if (!manifest) continue;
    context.result()["builds"].push_back(stored_build_json(*manifest));
    rows.push_back({id_of_entry(entry), manifest->name + "@" + manifest->version, manifest->built.summary(),
                    human_size(manifest->total_size())});
  }
  if (rows.size() > active_count) context.print("Builds in the store\n" + indented(table_text(rows), "  "));
}

int run_status(Context& context, const Arguments& /*arguments*/) {
  const InstallLayout& layout = context.layout();
  const State state = layout.prefix.read_state();
  const bool unfinished = layout.prefix.read_journal().has_value();
  context.result().update({{"scope", spelling(layout.scope)},
                           {"prefix", layout.prefix.root().string()},
                           {"vendors_dir", layout.vendors.string()},
                           {"cache_dir", layout.cache.string()},
                           {"generation", state.current},
                           {"unfinished", unfinished},
                           {"added_packages", state.added_packages},
                           {"active", Json::array()},
                           {"links", Json::array()},
                           {"generations", Json::array()},
                           {"builds", Json::array()}});
  if (unfinished)
    context.console().warn(
        "a change is under way or was cut off; the next command that changes anything settles it first");
  const auto& components = state.active().components;
  if (components.empty())
    context.print(fmt::format("Nothing is installed in {}. To get a runtime: {} install pocl",
                              layout.prefix.root().string(), context.tool_command()));
  for (const auto& component : components) show_component(context, component);
  show_links(context, state.active());
  show_generations(context, state);
  show_store(context, state.active().builds().size());
  if (!state.added_packages.empty()) {
    context.print(
        fmt::format("Added packages: {}", listing(state.added_packages, context.verbose() ? SIZE_MAX : 6)));
  }
  return 0;
}

}  // namespace

CommandSpec status_command() {
  return {.name = "status",
          .summary = "Show what is installed and active, and the generations",
          .run = run_status};
}

}  // namespace clb
