#include "recipe/pins.hpp"

#include <filesystem>

#include "base/embedded.hpp"
#include "base/sha256.hpp"
#include "recipe/table.hpp"

namespace clb {
namespace {

// The word becomes part of a file's name and of a conda client's argument, so its characters are restricted.
std::string read_package_word(const Table& table, std::string_view key) {
  std::string word = table.text(key);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || has(std::string_view("._-+"), letter);
  };
  if (word.empty() || word.starts_with('-') || word.starts_with('.') || !std::ranges::all_of(word, is_plain))
    throw table.error_at(key, fmt::format("`{}` may hold only letters, digits and . _ - +", key));
  return word;
}

PinnedPackage read_pinned_package(const Table& table) {
  PinnedPackage package{.name = read_package_word(table, "name"),
                        .version = read_package_word(table, "version"),
                        .build = read_package_word(table, "build"),
                        .ending = table.text("ending"),
                        .size = table.byte_count("size"),
                        .sha256 = table.sha256("sha256")};
  if (package.ending != ".conda" && package.ending != ".tar.bz2")
    throw table.error_at("ending", "`ending` must be .conda or .tar.bz2");
  return package;
}

}  // namespace

std::string PinnedPackages::digest() const {
  std::string hashes;
  for (const auto& package : packages) hashes += package.sha256 + "\n";
  return sha256_of(hashes);
}

std::map<std::string, PinnedPackages> parse_pins(std::string_view text, const std::string& file) {
  const toml::table document = parse_document(text, file);
  const Table top(document, {"format", "glibc", "llvm", "unpacked_mib", "specs", "unused", "packages"});
  const Table lists = top.table("packages", {});
  std::map<std::string, PinnedPackages> by_architecture;
  for (const auto& architecture : lists.keys()) {
    PinnedPackages& pinned = by_architecture[architecture];
    pinned = {.name = std::filesystem::path(file).stem(),
              .architecture = architecture,
              .glibc = top.version("glibc"),
              .llvm = top.contains("llvm") ? top.integer("llvm") : 0,
              .unpacked_bytes = static_cast<std::uint64_t>(top.integer("unpacked_mib")) << 20U};
    for (const auto& table :
         lists.tables(architecture, {"name", "version", "build", "ending", "size", "sha256"}))
      pinned.packages.push_back(read_pinned_package(table));
    if (pinned.packages.empty()) throw lists.error_at(architecture, "the list of packages is empty");
  }
  return by_architecture;
}

std::optional<PinnedClient> pinned_client(const std::string& architecture) {
  const std::string path = "recipes/host/micromamba.toml";
  const toml::table document = parse_document(embedded_files().at(path), path);
  const Table top(document, {});
  if (!top.contains(architecture)) return std::nullopt;
  const Table table = top.table(architecture, {"file", "url", "size", "sha256"});
  return PinnedClient{table.text("file"), table.text("url"), table.byte_count("size"),
                      table.sha256("sha256")};
}

}  // namespace clb
