#include "bundle/manifest.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "base/stored_json.hpp"

namespace clb {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Runtime, platform, library_prefix, environment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BundleFile, path, sha256, size, executable, link)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, tested, vanilla, source_sha256, distribution, llvm, link, cpu,
                                   patches, switches, tool_versions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Needs, architecture, glibc, cpu_features, libraries, tools, packages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, name, title, version, cache_key, runtime, library, built, needs,
                                   licenses, files)

namespace {

bool is_plain_inner_path(const std::string& path) {
  const Strings parts = split(path, '/');
  return !has(parts, "") && !has(parts, ".") && !has(parts, "..");
}

std::optional<std::string> manifest_flaw(const Manifest& manifest) {
  if (!is_valid_name(manifest.name)) return "its name is not valid";
  if (!Version::parse(manifest.version)) return "its version is not valid";
  if (!Version::parse(manifest.needs.glibc)) return "its glibc is not a version";
  if (!manifest.built.llvm.empty() && !parse_integer(manifest.built.llvm)) return "its LLVM is not a number";
  bool has_library = false;
  for (const auto& file : manifest.files) {
    if (!is_plain_inner_path(file.path)) return fmt::format("the path {} would leave the bundle", file.path);
    has_library = has_library || file.path == manifest.library;
  }
  if (!has_library) return "its library is not among its files";
  for (const auto& entry : manifest.runtime.environment) {
    if (!is_variable_name(entry.first)) return fmt::format("\"{}\" is not a variable's name", entry.first);
  }
  return std::nullopt;
}

}  // namespace

std::string Provenance::summary() const {
  return fmt::format("{}{}{}{}", llvm.empty() ? "" : fmt::format("LLVM {} {}, ", llvm, link), cpu,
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
  return fmt::format("{}-{}-{}", name, version, sha256_of(contents).substr(0, 12));
}

std::string id_of_entry(const std::string& entry) {
  return entry.substr(entry.rfind('-') + 1);
}

std::string manifest_text(const Manifest& manifest) {
  return stored_text(manifest, kManifestFormat);
}

Manifest parse_manifest(std::string_view text, const std::string& origin) {
  auto manifest = parse_stored<Manifest>(text, kManifestFormat, origin);
  if (const auto flaw = manifest_flaw(manifest)) throw Error("{} is damaged: {}", origin, *flaw);
  return manifest;
}

}  // namespace clb
