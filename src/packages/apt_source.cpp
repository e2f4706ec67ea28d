#include "packages/apt_source.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "os/files.hpp"
#include "packages/apt_command.hpp"
#include "packages/apt_output.hpp"

namespace clb {
namespace {

// Returns the apt source that serves Debian's own main archive. Only a downloaded Release file names the
// origin, so without lists a source is recognised by its path.
std::string debian_mirror() {
  if (!find_program("apt-get", kSystemPath)) throw Error("this host has no apt");
  const auto sources = [](const Strings& filter) {
    return lines(run_checked(apt_command({"apt-get", "indextargets", "--format", "$(REPO_URI)"}, filter)));
  };
  if (const Strings labelled = sources({"Origin: Debian", "Label: Debian"}); !labelled.empty())
    return labelled[0];
  for (const auto& address : sources({"--no-release-info", "Component: main"})) {
    if (address.ends_with("/debian/")) return address;
  }
  throw Error("this host's apt has no Debian mirror");
}

}  // namespace

const PrivateAptLists& DebianSources::lists_of(const Strings& types, const std::string& suite) {
  const std::string mirror = debian_mirror();
  Strings entries;
  // The host may lack a later suite's key. The pinned hash is what we trust, not the index.
  for (const auto& type : types)
    entries.push_back(fmt::format("{} [trusted=yes] {} {} main", type, mirror, suite));
  const std::string text = join(entries, "\n");
  return lists_.try_emplace(text, text).first->second;
}

DebianSources::PatchedSource DebianSources::download_binary(const std::string& package,
                                                            const std::string& binary,
                                                            const std::string& suite,
                                                            const fs::path& folder) {
  const PrivateAptLists& lists = lists_of({"deb", "deb-src"}, suite);
  const auto download_file = [&](const Strings& argv, const std::string& name_part) {
    Command command = apt_command(argv, lists.options());
    command.folder = folder;
    run_checked(command);
    for (const auto& file : list_folder(folder)) {
      if (contains(file.filename().string(), name_part)) return file;
    }
    throw Error("apt delivered no {} file for {}", name_part, argv.back());
  };
  const fs::path deb = download_file({"apt-get", "download", binary + "/" + suite}, ".deb");
  // The file is named NAME_VERSION_ARCHITECTURE.deb.
  const Strings fields = split(deb.filename().string(), '_');
  if (fields.size() != 3) throw Error("apt delivered {}, whose name has no version", deb.filename().string());
  return {deb, download_file({"apt-get", "source", "--only-source", "--download-only", "--diff-only",
                              package + "=" + replace_all(fields[1], "%3a", ":")},
                             ".debian.tar")};
}

fs::path DebianSources::download(const std::string& package, const std::string& suite,
                                 const std::string& sha256, const fs::path& folder) {
  const PrivateAptLists& lists = lists_of({"deb-src"}, suite);
  // Debian drops superseded revisions, so the index says which one carries our bytes today.
  const auto version = source_version_with_hash(
      run_checked(apt_command({"apt-cache", "showsrc", "--only-source", package}, lists.options())), sha256);
  if (!version) throw Error("no version of {} in {} has the pinned bytes", package, suite);

  Command command = apt_command(
      {"apt-get", "source", "--only-source", "--download-only", "--tar-only", package + "=" + *version},
      lists.options());
  command.folder = folder;
  run_checked(command);
  for (const auto& file : list_folder(folder)) {
    if (sha256_of_file(file) == sha256) return file;
  }
  throw Error("apt delivered no file with SHA-256 {}", sha256);
}

}  // namespace clb
