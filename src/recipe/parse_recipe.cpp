#include "recipe/parse_recipe.hpp"

#include "recipe/host_data.hpp"
#include "recipe/table.hpp"

namespace clb {
namespace {

std::string checked_name(const Table& table, std::string_view key, const std::string& text) {
  std::string name = lowercase(text);
  if (!is_valid_name(name))
    throw table.error_at(key, fmt::format("`{}` may hold only letters, digits, - and _", key));
  return name;
}

// Reads one name or a list of names. A missing key gives none.
Strings read_names(const Table& table, std::string_view key) {
  Strings names;
  for (const auto& text : table.scalars(key)) append_new(names, Strings{checked_name(table, key, text)});
  return names;
}

std::string read_optional_name(const Table& table, std::string_view key) {
  return table.contains(key) ? checked_name(table, key, table.text(key)) : "";
}

Variables read_variables(const Table& table, std::string_view key) {
  Variables variables = table.text_map(key);
  for (const auto& entry : variables) {
    if (!is_variable_name(entry.first))
      throw table.error_at(key, fmt::format("\"{}\" is not a variable's name", entry.first));
  }
  return variables;
}

std::string read_word(const Table& table, std::string_view key) {
  const Strings parts = words(table.text(key));
  if (parts.size() != 1 || parts[0].starts_with('-'))
    throw table.error_at(key, fmt::format("`{}` must be one word", key));
  return parts[0];
}

Source read_source(const Table& table) {
  const Table debian = table.table("debian", {"package", "suite", "binary", "archive"});
  const bool is_binary = debian.contains("binary") || debian.contains("archive");
  if (const char* other = is_binary ? "sha256" : "files_sha256"; table.contains(other))
    throw table.error_at(other, "a source with `debian.binary` has `files_sha256`, and any other `sha256`");
  Source source{.sha256 = table.sha256(is_binary ? "files_sha256" : "sha256")};
  if (table.contains("url") == table.contains("debian")) {
    throw table.error_at("url", "a source needs either `url` or `debian`");
  }
  if (table.contains("url")) return {.sha256 = source.sha256, .url = table.text("url")};
  source.debian_package = read_word(debian, "package");
  source.debian_suite = read_word(debian, "suite");
  if (is_binary) {
    source.debian_binary = read_word(debian, "binary");
    source.debian_archive = debian.inner_path("archive");
  }
  return source;
}

void read_extra_sources(const Table& table, Release& release) {
  for (const auto& entry :
       table.tables("extra_source", {"sha256", "files_sha256", "url", "debian", "name"})) {
    Source& source = release.extra_sources.emplace_back(read_source(entry));
    source.part = checked_name(entry, "name", entry.text("name"));
    if (has(release.parts(), source.part)) throw entry.error_at("name", "a part has this name already");
  }
}

Release read_release(const Table& table) {
  Release release{.version = table.version("version"),
                  .tested = table.flag("tested"),
                  .vanilla_only = table.flag("vanilla_only"),
                  .patched_on = table.texts("patched_on")};
  for (auto& name : release.patched_on) name = lowercase(name);
  if (table.contains("llvm")) {
    const Table llvm = table.table("llvm", {"min", "max", "preferred", "only_preferred", "static"});
    release.static_llvm = llvm.flag("static");
    release.llvm = {llvm.integer("min"), llvm.integer("max"),
                    llvm.integer(llvm.contains("preferred") ? "preferred" : "max"),
                    llvm.flag("only_preferred")};
    if (!release.llvm->accepts(release.llvm->preferred) || release.llvm->max > 99) {
      throw table.error_at("llvm", "`llvm` needs min <= preferred <= max <= 99");
    }
  }
  if (table.contains("loader")) release.loader = table.version("loader");
  for (const auto& source : table.tables("source", {"sha256", "files_sha256", "url", "debian", "part"})) {
    release.sources.push_back(read_source(source));
    release.sources.back().part = read_optional_name(source, "part");
    if (release.sources.back().part.empty() != release.sources.front().part.empty())
      throw source.error_at("sha256", "either every source of a release names its `part`, or none does");
  }
  if (release.sources.empty()) throw table.error_at("version", "a release needs a [[release.source]]");
  read_extra_sources(table, release);
  return release;
}

Strings read_packages(const Table& table, std::string_view key) {
  Strings packages = table.texts(key);
  for (const auto& package : packages) {
    if (package.empty() || package.starts_with('-') || package.ends_with('-')) {
      throw table.error_at(key, fmt::format("\"{}\" is not a package's name", package));
    }
  }
  return packages;
}

Strings family_names() {
  Strings names;
  for (const auto& family : known_families()) names.push_back(family.name);
  return names;
}

std::map<std::string, Strings> read_conditions(const Table& when) {
  const std::map<std::string, Strings> choices{{"cpu", {"portable", "specific"}},
                                               {"link", choices_of<LinkMode>()},
                                               {"vanilla", {"true", "false"}},
                                               {"toolchain", {"host", "pinned"}},
                                               {"family", family_names()}};
  std::map<std::string, Strings> conditions;
  for (const auto& key : when.keys()) {
    conditions[key] = when.scalars(key);
    for (auto& value : conditions[key]) value = lowercase(value);
    if (choices.contains(key) && !without(conditions[key], choices.at(key)).empty()) {
      throw when.error_at(key, fmt::format("`{}` must be {}", key, join(choices.at(key), " or ")));
    }
  }
  return conditions;
}

// A folder stands for those of its files that have `ending`, in sorted order.
Strings files_in_folders(const Table& rule, std::string_view key, std::string_view ending,
                         const AssetLister& list_assets) {
  Strings files;
  for (const auto& name : rule.inner_paths(key)) {
    const bool is_folder = name.ends_with('/') && list_assets;
    Strings found = is_folder ? list_assets(name) : Strings{name};
    std::erase_if(found, [&](const std::string& file) { return is_folder && !file.ends_with(ending); });
    if (found.empty()) {
      throw rule.error_at(key, fmt::format("there is no {}{}file in {} beside the recipe", ending,
                                           ending.empty() ? "" : " ", name));
    }
    std::ranges::sort(found);
    append_new(files, found);
  }
  return files;
}

Rule read_rule(const Table& table, const AssetLister& list_assets) {
  Rule rule{.when = read_conditions(table.table("when", {"version", "cpu", "arch", "link", "family", "llvm",
                                                         "vanilla", "target", "toolchain"})),
            .settings = {.patches = files_in_folders(table, "patches", ".patch", list_assets),
                         .needed_patches = table.inner_paths("needed_patches"),
                         .files = files_in_folders(table, "files", "", list_assets),
                         .switches = table.text_map("switches"),
                         .library = table.contains("library") ? table.inner_path("library") : "",
                         .discard = table.inner_paths("discard"),
                         .licenses = table.inner_paths("licenses"),
                         .toolchain_licenses = table.texts("toolchain_licenses"),
                         .tools = table.texts("tools"),
                         .run_tools = table.texts("run_tools"),
                         .build_packages = read_packages(table, "build_packages"),
                         .run_packages = read_packages(table, "run_packages"),
                         .search_paths = read_variables(table, "search_paths"),
                         .variables = read_variables(table, "variables"),
                         .features = read_names(table, "features"),
                         .extra_sources = read_names(table, "extra_sources"),
                         .extra_licenses = table.inner_paths("extra_licenses"),
                         .notes = table.texts("notes")}};
  for (const auto& expectation : table.tables("expect", {"file", "contains", "problem"})) {
    rule.settings.expectations.push_back(
        {expectation.inner_path("file"), expectation.text("contains"), expectation.text("problem")});
  }
  return rule;
}

std::string read_asset_of(const Table& table, std::string_view key, const std::string& name,
                          const AssetReader& read_asset) {
  auto contents = read_asset(name);
  if (!contents) throw table.error_at(key, fmt::format("cannot read {} beside the recipe", name));
  return std::move(*contents);
}

void read_assets(const Table& table, const BuildSettings& rule, const AssetReader& read_asset,
                 Recipe& recipe) {
  for (const auto& [key, names] : {std::pair{"patches", rule.patches}, std::pair{"files", rule.files},
                                   std::pair{"needed_patches", rule.needed_patches}}) {
    for (const auto& name : names) recipe.assets[name] = read_asset_of(table, key, name, read_asset);
  }
}

void read_toolchains(const Table& table, const AssetReader& read_asset, Release& release) {
  release.host_toolchain_on = table.texts("host_toolchain_on");
  for (auto& name : release.host_toolchain_on) name = lowercase(name);
  if (!table.contains("toolchain")) return;
  const std::string file = table.inner_path("toolchain");
  release.toolchains = parse_pins(read_asset_of(table, "toolchain", file, read_asset), file);
  for (const auto& [architecture, pinned] : release.toolchains) {
    if (!release.llvm || (release.static_llvm && release.llvm->accepts(pinned.llvm))) continue;
    throw table.error_at("toolchain", fmt::format("{} needs an LLVM from {}, and `llvm.static` must be true",
                                                  file, release.llvm->text()));
  }
}

Runtime read_runtime(const Table& top) {
  if (top.contains("runtime") == top.contains("kit"))
    throw top.error_at("runtime", "a recipe needs either [runtime] or [kit]");
  if (top.contains("kit")) return {};
  const Table table = top.table("runtime", {"platform", "library_prefix", "environment"});
  Runtime runtime{table.text("platform"), table.text_or("library_prefix", ""),
                  read_variables(table, "environment")};
  if (runtime.platform.empty()) throw table.error_at("platform", "`platform` is empty");
  return runtime;
}

Resources read_resources(const Table& table) {
  const auto bytes = [&](std::string_view key, int default_mib) {
    return static_cast<std::uint64_t>(table.contains(key) ? table.integer(key) : default_mib) << 20U;
  };
  return {bytes("build_mib", 16), bytes("install_mib", 1), bytes("memory_per_job_mib", 256)};
}

std::map<std::string, DistroPackage> read_distro_packages(const Table& families, bool is_runtime) {
  std::map<std::string, DistroPackage> packages;
  for (const auto& family : families.keys()) {
    const Table table =
        families.table(family, {"package", is_runtime ? "icd" : "with_loader_files", "minimum_version"});
    packages[family] = {.package = table.text("package"),
                        .icd = is_runtime ? table.inner_path("icd") : "",
                        .with_loader_files = table.flag("with_loader_files")};
    if (table.contains("minimum_version"))
      packages[family].minimum_version = table.version("minimum_version");
  }
  return packages;
}

std::string read_bytes(const Table& table, std::string_view key) {
  std::string bytes;
  for (const auto& pair : words(lowercase(table.text(key)))) {
    if (pair.size() != 2 || pair.find_first_not_of("0123456789abcdef") != std::string::npos)
      throw table.error_at(key, fmt::format("`{}` must be pairs of hex digits, with spaces between", key));
    bytes += static_cast<char>(std::stoi(pair, nullptr, 16));
  }
  return bytes;
}

std::vector<ByteEdit> read_edits(const Table& release) {
  std::vector<ByteEdit> edits;
  for (const auto& table : release.tables("edits", {"find", "put"})) {
    const ByteEdit& edit = edits.emplace_back(ByteEdit{read_bytes(table, "find"), read_bytes(table, "put")});
    if (edit.find.empty() || edit.find.size() != edit.put.size())
      throw table.error_at("put", "`put` must have as many bytes as `find`");
  }
  return edits;
}

ChannelRecipe read_channel(const Table& top, const AssetReader& read_asset) {
  if (top.contains("channel") && top.contains("kit"))
    throw top.error_at("channel", "[channel] is for a [runtime]");
  const Table table = top.table("channel", {"release", "keep", "keep_unchanged", "host_libraries",
                                            "run_tools", "run_packages", "spirv", "license"});
  ChannelRecipe channel{.keep = table.inner_paths("keep"),
                        .keep_unchanged = table.inner_paths("keep_unchanged"),
                        .host_libraries = table.texts("host_libraries"),
                        .run_tools = table.texts("run_tools"),
                        .spirv = table.flag("spirv")};
  const Table families = table.table("run_packages", family_names());
  for (const auto& family : families.keys()) channel.run_packages[family] = read_packages(families, family);
  if (table.contains("license")) {
    const Table terms = table.table("license", {"title", "package", "file", "encoding"});
    channel.license = {terms.text("title"), terms.text("package"), terms.inner_path("file"),
                       terms.text_or("encoding", "UTF-8")};
  }
  for (const auto& entry : table.tables("release", {"version", "pins", "library", "cache_stamp", "edits"})) {
    const std::string file = entry.inner_path("pins");
    if (std::ranges::count(channel.releases, entry.version("version"), &ChannelRelease::version) > 0)
      throw entry.error_at("version", "this version is given twice");
    channel.releases.push_back(
        {entry.version("version"), parse_pins(read_asset_of(entry, "pins", file, read_asset), file),
         entry.inner_path("library"), entry.text_or("cache_stamp", ""), read_edits(entry)});
  }
  std::ranges::sort(channel.releases, std::greater(), &ChannelRelease::version);
  return channel;
}

}  // namespace

Recipe parse_recipe(std::string_view text, const std::string& file, const AssetReader& read_asset,
                    const AssetLister& list_assets) {
  const toml::table document = parse_document(text, file);
  const Table top(document, {"format", "name", "title", "summary", "depends", "loader_from", "runtime", "kit",
                             "resources", "distro", "channel", "release", "rule"});
  Recipe recipe{
      .name = checked_name(top, "name", top.text("name")),
      .title = top.text_or("title", top.text("name")),
      .summary = top.text_or("summary", ""),
      .runtime = read_runtime(top),
      .targets = read_names(top.table("kit", {"targets"}), "targets"),
      .depends = read_names(top, "depends"),
      .loader_from = read_optional_name(top, "loader_from"),
      .resources = read_resources(top.table("resources", {"build_mib", "install_mib", "memory_per_job_mib"})),
      .distro_by_family = read_distro_packages(top.table("distro", family_names()), top.contains("runtime")),
      .channel = read_channel(top, read_asset)};

  for (const auto& table :
       top.tables("release", {"version", "tested", "vanilla_only", "patched_on", "llvm", "loader", "source",
                              "extra_source", "toolchain", "host_toolchain_on"})) {
    Release release = read_release(table);
    read_toolchains(table, read_asset, release);
    for (const auto& earlier : recipe.releases) {
      if (earlier.version == release.version) throw table.error_at("version", "this version is given twice");
    }
    recipe.releases.push_back(std::move(release));
  }
  if (recipe.releases.empty() && recipe.distro_by_family.empty() && recipe.channel.releases.empty()) {
    throw top.error_at("name",
                       "a recipe needs a [[release]] or a [distro] package, or a [[channel.release]]");
  }
  std::sort(recipe.releases.begin(), recipe.releases.end(),
            [](const Release& left, const Release& right) { return left.version > right.version; });

  for (const auto& table :
       top.tables("rule", {"when",         "patches",       "files",          "switches",
                           "expect",       "library",       "discard",        "licenses",
                           "tools",        "run_tools",     "build_packages", "run_packages",
                           "search_paths", "variables",     "needed_patches", "toolchain_licenses",
                           "features",     "extra_sources", "extra_licenses", "notes"})) {
    for (const char* key : {"search_paths", "variables"}) {
      if (recipe.is_runtime() && table.contains(key))
        throw table.error_at(key, fmt::format("`{}` is for a [kit]; a [runtime] has `environment`", key));
    }
    recipe.rules.push_back(read_rule(table, list_assets));
    read_assets(table, recipe.rules.back().settings, read_asset, recipe);
  }
  return recipe;
}

}  // namespace clb
