#include "packages/apt_source.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "os/files.hpp"
#include "packages/apt_command.hpp"
#include "packages/apt_output.hpp"

namespace clb {
namespace {

// The source that serves Debian's own main archive. Only a downloaded Release file names the origin, so
// without lists a source is known by its path.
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

fs::path DebianSources::download(const std::string& package, const std::string& suite,
                                 const std::string& sha256, const fs::path& folder) {
  // The host may lack a later suite's key. The pinned hash is what we trust, not the index.
  const std::string line = fmt::format("deb-src [trusted=yes] {} {} main", debian_mirror(), suite);
  const PrivateAptLists& lists = lists_by_suite_.try_emplace(suite, line).first->second;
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
