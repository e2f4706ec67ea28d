#include "packages/apt_command.hpp"

#include "os/files.hpp"

namespace clb {

Command apt_command(Strings argv, const Strings& more_arguments) {
  argv.insert(argv.end(), more_arguments.begin(), more_arguments.end());
  Environment environment = clean_environment({"http_proxy", "https_proxy", "no_proxy", "APT_CONFIG"});
  environment["DEBIAN_FRONTEND"] = "noninteractive";
  environment["APT_LISTCHANGES_FRONTEND"] = "none";
  // Ubuntu's needrestart would otherwise restart the machine's services.
  environment["NEEDRESTART_SUSPEND"] = "1";
  return {.argv = std::move(argv), .environment = std::move(environment)};
}

PrivateAptLists::PrivateAptLists(const std::string& sources_line) {
  const fs::path& root = folder_.path();
  // apt downloads as its own user, who must be able to get in.
  fs::permissions(root, static_cast<fs::perms>(0755));
  make_folders(root / "lists" / "partial");
  make_folders(root / "cache" / "archives" / "partial");
  // The host's hooks would rebuild or delete its own caches.
  write_file(root / "apt.conf",
             "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n"
             "#clear APT::Update::Post-Invoke-Success;\n#clear APT::Update::Post-Invoke-Stats;\n");
  options_ = {"-c", root / "apt.conf",
              "-o", "Dir::State::lists=" + (root / "lists").string(),
              "-o", "Dir::Cache=" + (root / "cache").string(),
              "-o", "Acquire::Languages=none"};
  if (!sources_line.empty()) {
    make_folders(root / "no-parts");
    write_file(root / "sources.list", sources_line + "\n");
    options_.insert(options_.end(), {"-o", "Dir::Etc::sourcelist=" + (root / "sources.list").string(), "-o",
                                     "Dir::Etc::sourceparts=" + (root / "no-parts").string(), "-o",
                                     "APT::Update::Error-Mode=any"});
  }
  run_checked(apt_command({"apt-get", "update"}, options_));
}

}  // namespace clb
