#include "fetch/channel.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"
#include "fetch/client_settings.hpp"
#include "fetch/download.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "os/trusted_program.hpp"

namespace clb {
namespace {

fs::path fetch_micromamba(const fs::path& folder, const std::string& architecture, const FetchPolicy& policy,
                          Reporter& reporter) {
  const auto pin = pinned_client(architecture);
  if (!pin) throw Error("conda-forge's packages need micromamba, mamba or conda, and none is on PATH");
  fs::path file = folder / pin->file;
  if (!path_exists(file) || sha256_of_file(file) != pin->sha256) {
    if (policy.offline) {
      throw Error("conda-forge's packages need micromamba, and --offline forbids fetching it")
          .hint("while online: clbootstrap fetch NAME --toolchain pinned");
    }
    const std::string url = policy.mirror.empty() ? pin->url : url_in_folder(policy.mirror, pin->file);
    reporter.step("Fetching micromamba from " + without_credentials(url));
    try {
      download_pinned(url, {pin->sha256}, file, reporter);
    } catch (const Error& error) {
      if (error.kind == ErrorKind::interrupted) throw;
      throw Error("cannot fetch micromamba from {}: {}", without_credentials(url), error.what())
          .hint("micromamba, mamba or conda on PATH will do as well")
          .hint("with a copy from elsewhere, put it at {}, or serve it and pass --mirror URL", file.string());
    }
  }
  fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  return file;
}

Error client_failure(const std::string& message, const ProcessResult& outcome, const fs::path& scratch) {
  // A client deletes what it could not finish, so the disk may have room again.
  if (contains(outcome.output, "No space left") || contains(outcome.output, "quota exceeded") ||
      contains(outcome.output, "Failure writing output") || free_space(scratch) < std::uint64_t{1} << 20U) {
    return Error("{}: the disk is full", message)
        .quoting(last_lines(outcome.output, 3))
        .hint("free some space, or choose another folder with --cache-dir DIR");
  }
  Error error = Error("{}", message).quoting(last_lines(outcome.output, 12));
  if (contains(outcome.output, "No CA certificates"))
    error.hints.emplace_back("install the package ca-certificates, or name a file of them in SSL_CERT_FILE");
  return error;
}

void copy_package_licenses(const PinnedPackage& package, const fs::path& prefix, const fs::path& licenses) {
  const Json record = Json::parse(read_file(prefix / "conda-meta" / (package.stem() + ".json")));
  const fs::path folder = fs::path(record.at("link").at("source").get<std::string>()) / "info/licenses";
  if (fs::is_directory(folder)) fs::copy(folder, licenses / package.name, fs::copy_options::recursive);
  // GCC's packages install their licences under share/licenses instead.
  for (const fs::path file : record.value("files", Strings{})) {
    if (!is_within(file, "share/licenses")) continue;
    make_folders(licenses / package.name);
    fs::copy_file(prefix / file, licenses / package.name / file.filename(), fs::copy_options::skip_existing);
  }
}

void copy_archives(const std::vector<PinnedPackage>& packages, const fs::path& from, const fs::path& to) {
  for (const auto& package : packages) {
    std::error_code absent_or_fetched;
    fs::copy_file(from / package.file_name(), to / package.file_name(), absent_or_fetched);
  }
}

}  // namespace

std::optional<fs::path> find_channel_client() {
  for (const auto& name : Strings{"micromamba", variable("MAMBA_EXE").value_or("mamba"), "conda",
                                  variable("CONDA_EXE").value_or("conda")}) {
    if (auto program = find_trusted_program(name)) return program;
    if (auto namesake = find_trusted_program(fs::path(name).filename())) return namesake;
  }
  return std::nullopt;
}

Strings keep_arrived_packages(const std::vector<PinnedPackage>& packages, const fs::path& scratch,
                              const fs::path& folder) {
  std::map<std::string, const PinnedPackage*> by_file;
  for (const auto& package : packages) by_file[package.file_name()] = &package;
  // Each client has its own layout. All unpack a package beside its archive.
  std::vector<fs::path> archives;
  std::error_code absent;
  for (fs::recursive_directory_iterator at(scratch, absent); at != fs::recursive_directory_iterator(); ++at) {
    if (path_exists(at->path() / "info")) at.disable_recursion_pending();
    if (by_file.contains(at->path().filename()) && at->is_regular_file()) archives.push_back(at->path());
  }
  Strings altered;
  for (const auto& archive : archives) {
    const PinnedPackage& package = *by_file.at(archive.filename());
    const std::string digest = sha256_of_file(archive);
    if (digest != package.sha256) {
      altered.push_back(
          fmt::format("{} should have {}, but has {}", package.file_name(), package.sha256, digest));
      continue;
    }
    fs::permissions(archive, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove);
    fs::rename(archive, folder / package.file_name());
  }
  return altered;
}

ChannelClient::ChannelClient(const fs::path& folder, const std::string& architecture,
                             const FetchPolicy& policy, Reporter& reporter)
    : program_(find_channel_client().value_or("")), reporter_(reporter) {
  if (program_.empty()) program_ = fetch_micromamba(folder, architecture, policy, reporter);
}

void ChannelClient::download(const std::vector<PinnedPackage>& packages, const fs::path& folder,
                             const fs::path& scratch) const {
  // This installs into an empty environment that we make, since `create` would record a new one in the user's
  // home.
  make_folders(scratch / "empty/conda-meta");
  make_folders(scratch / "packages");
  write_file(scratch / "empty/conda-meta/history", "");
  Strings argv{program_,   "install",         "--yes",     "--download-only", "--no-deps",
               "--prefix", scratch / "empty", "--channel", kChannel,          "--override-channels"};
  for (const auto& package : packages)
    argv.push_back(fmt::format("{}=={}={}", package.name, package.version, package.build));
  const ClientSettings settings = download_settings(program_, scratch);
  argv.insert(argv.end(), settings.options.begin(), settings.options.end());
  const ProcessResult outcome = run({.argv = argv,
                                     .environment = settings.environment,
                                     .merge_errors = true,
                                     .on_line = [&](const std::string& line) { reporter_.detail(line); }});

  for (const auto& cache : settings.other_caches) copy_archives(packages, cache, scratch / "packages");
  const Strings altered = keep_arrived_packages(packages, scratch / "packages", folder);
  Strings missing;
  for (const auto& package : packages) {
    if (!path_exists(folder / package.file_name())) missing.push_back(package.file_name());
  }
  if (missing.empty()) return;
  if (outcome.succeeded() && !altered.empty()) {
    throw Error("wrong SHA-256: {} has other bytes than were pinned", kChannel)
        .quoting(join(altered, "\n"))
        .hint("nothing of them was kept or run; check the mirror that {} is set to use", program_.string());
  }
  throw client_failure(fmt::format("{} could not fetch {} from {}", program_.filename().string(),
                                   listing(missing, 3), kChannel),
                       outcome, scratch)
      .hint("what did arrive is kept, and the next run goes on from there");
}

void ChannelClient::unpack(const std::vector<PinnedPackage>& packages, const fs::path& folder,
                           const fs::path& prefix, const fs::path& licenses, const fs::path& scratch) const {
  std::string list = "@EXPLICIT\n";
  for (const auto& package : packages) list += (folder / package.file_name()).string() + "\n";
  write_file(scratch / "packages.txt", list);
  const ProcessResult outcome = run({.argv = {program_, "create", "--yes", "--offline", "--prefix", prefix,
                                              "--file", scratch / "packages.txt"},
                                     .environment = offline_settings(scratch),
                                     .merge_errors = true,
                                     .on_line = [&](const std::string& line) { reporter_.detail(line); }});
  if (!outcome.succeeded()) {
    throw client_failure(
        fmt::format("{} could not unpack the pinned tool chain", program_.filename().string()), outcome,
        scratch);
  }
  make_folders(licenses);
  for (const auto& package : packages) copy_package_licenses(package, prefix, licenses);
}

}  // namespace clb
