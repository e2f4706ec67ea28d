#include "bundle/manifest.hpp"

#include "base/error.hpp"
#include "base/inner_path.hpp"
#include "base/sha256.hpp"
#include "base/stored_json.hpp"
#include "bundle/legacy_features.hpp"

namespace clb {

void to_json(Json& json, const LinkMode& link) {
  json = spelling(link);
}
void from_json(const Json& json, LinkMode& link) {
  link = parse_enum<LinkMode>(json.get<std::string>());
}
void to_json(Json& json, const CpuChoice& cpu) {
  json = cpu.text();
}
void from_json(const Json& json, CpuChoice& cpu) {
  cpu = CpuChoice::parse(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Runtime, platform, library_prefix, environment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BundleFile, path, sha256, size, executable, link)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, tested, vanilla, source_sha256, distribution, llvm, link, cpu,
                                   patches, switches, tool_versions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Needs, architecture, glibc, cpu_features, libraries, tools, packages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Kit, target, search_paths, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EmbeddedPath, file, offset, room, tail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChannelProvenance, packages, own_paths, restricted_by)

void to_json(Json& json, const Manifest& manifest) {
  json = {{"name", manifest.name},           {"title", manifest.title},       {"version", manifest.version},
          {"cache_key", manifest.cache_key}, {"library", manifest.library},   {"built", manifest.built},
          {"needs", manifest.needs},         {"licenses", manifest.licenses}, {"files", manifest.files}};
  if (manifest.kit) json["kit"] = *manifest.kit;
  if (!manifest.kit) json["runtime"] = manifest.runtime;
  if (!manifest.depends.empty()) json["depends"] = manifest.depends;
  if (manifest.channel) json["channel"] = *manifest.channel;
  // An empty list is written too if, without the key, a reader would infer some features.
  if (!manifest.features.empty() || !infer_legacy_features(manifest).empty())
    json["features"] = manifest.features;
}

void from_json(const Json& json, Manifest& manifest) {
  manifest = {json.at("name"), json.at("title"), json.at("version"), json.at("cache_key")};
  json.at("library").get_to(manifest.library);
  json.at("built").get_to(manifest.built);
  json.at("needs").get_to(manifest.needs);
  json.at("licenses").get_to(manifest.licenses);
  json.at("files").get_to(manifest.files);
  if (json.contains("kit")) manifest.kit = json["kit"].get<Kit>();
  if (!manifest.kit) json.at("runtime").get_to(manifest.runtime);
  manifest.depends = json.value("depends", Strings{});
  if (json.contains("channel")) manifest.channel = json["channel"].get<ChannelProvenance>();
  manifest.features =
      json.contains("features") ? json["features"].get<Strings>() : infer_legacy_features(manifest);
}

namespace {

// Only a bundle with a `channel` needs format 2. Any other is written as format 1, so that earlier releases
// can read it.
constexpr int kManifestFormat = 2;

bool lies_in_its_file(const EmbeddedPath& place, const Manifest& manifest) {
  constexpr std::uint64_t kMaxRoom = 8192;
  const auto file = std::ranges::find(manifest.files, place.file, &BundleFile::path);
  return file != manifest.files.end() && file->link.empty() && place.room <= kMaxRoom &&
         place.offset + place.room <= file->size;
}

std::size_t count_of(const Needs& needs) {
  std::size_t count = needs.cpu_features.size() + needs.libraries.size() + needs.tools.size();
  for (const auto& family : needs.packages) count += family.second.size();
  return count;
}

std::optional<std::string> manifest_flaw(const Manifest& manifest) {
  // The needs are limited, since each is looked for on the machine and among the bundle's files.
  constexpr std::size_t kMaxNeeds = 1000;
  if (count_of(manifest.needs) > kMaxNeeds) return fmt::format("it has over {} needs", kMaxNeeds);
  if (!is_valid_name(manifest.name)) return "its name is not valid";
  if (!Version::parse(manifest.version)) return "its version is not valid";
  if (!Version::parse(manifest.needs.glibc)) return "its glibc is not a version";
  if (!manifest.built.llvm.empty() && !parse_integer(manifest.built.llvm)) return "its LLVM is not a number";
  bool has_library = false;
  for (const auto& file : manifest.files) {
    if (has(file.path, '\0')) return "a path has a zero byte";
    if (!is_plain_inner_path(file.path)) return fmt::format("the path {} would leave the bundle", file.path);
    has_library = has_library || file.path == manifest.library;
  }
  if (!has_library) return "its library is not among its files";
  const std::vector<EmbeddedPath> own_paths = manifest.channel.value_or(ChannelProvenance{}).own_paths;
  if (own_paths.size() > kMaxNeeds) return fmt::format("it has over {} own paths", kMaxNeeds);
  for (const auto& place : own_paths) {
    if (!lies_in_its_file(place, manifest)) return fmt::format("an own path lies outside {}", place.file);
  }
  if (!manifest.kit && manifest.runtime.platform.empty()) return "it names no platform";
  const Kit kit = manifest.kit.value_or(Kit{});
  for (const auto& variables : {manifest.runtime.environment, kit.search_paths, kit.variables}) {
    for (const auto& entry : variables) {
      if (!is_variable_name(entry.first)) return fmt::format("\"{}\" is not a variable's name", entry.first);
    }
  }
  return std::nullopt;
}

}  // namespace

ToolchainKind Provenance::toolchain() const {
  if (tool_versions.contains("pinned")) return ToolchainKind::pinned;
  return tool_versions.contains(kChannel) ? ToolchainKind::prebuilt : ToolchainKind::host;
}

std::string Provenance::summary() const {
  if (toolchain() == ToolchainKind::prebuilt) return fmt::format("from {}", kChannel);
  return fmt::format("{}{}{}{}{}", llvm.empty() ? "" : fmt::format("LLVM {} {}, ", llvm, spelling(link)),
                     cpu.text(), toolchain() == ToolchainKind::pinned ? ", pinned tool chain" : "",
                     vanilla ? ", unpatched" : "", tested ? "" : ", untested");
}

std::uint64_t Manifest::total_size() const {
  std::uint64_t total = 0;
  for (const auto& file : files) total += file.size;
  return total;
}

std::string Manifest::entry_name() const {
  std::string contents = cache_key + "\n";
  for (const auto& file : files)
    contents += fmt::format("{} {} {} {}\n", file.path, file.sha256, file.executable, file.link);
  if (channel) contents += json_text(*channel);
  return fmt::format("{}-{}-{}", name, version, sha256_of(contents).substr(0, 12));
}

std::string id_of_entry(const std::string& entry) {
  return entry.substr(entry.rfind('-') + 1);
}

void refuse_redistribution(const Manifest& manifest) {
  if (!manifest.channel || manifest.channel->restricted_by.empty()) return;
  throw Error("{} {} is under the {}, which does not let it be passed on", manifest.title, manifest.version,
              manifest.channel->restricted_by)
      .hint("on each machine: clbootstrap install {} --accept-license", manifest.name)
      .hint(
          "for a machine of your own with no network: clbootstrap fetch {}, copy the cache, and pass "
          "--offline",
          manifest.name);
}

std::string manifest_text(const Manifest& manifest) {
  return stored_text(manifest, manifest.channel ? kManifestFormat : 1);
}

Manifest parse_manifest(std::string_view text, const std::string& origin) {
  // With this limit, the sizes of all the files that a manifest can list add up within 64 bits.
  constexpr std::uint64_t kMaxFileSize = std::uint64_t{1} << 44U;
  auto manifest = parse_stored<Manifest>(text, kManifestFormat, origin, kMaxFileSize);
  if (const auto flaw = manifest_flaw(manifest)) throw Error("{} is damaged: {}", origin, *flaw);
  return manifest;
}

}  // namespace clb
