#include "ops/install/import.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "bundle/checksum.hpp"
#include "bundle/os_package.hpp"
#include "fetch/download.hpp"
#include "fetch/sources.hpp"
#include "icd/vendors.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "os/trust.hpp"
#include "verify/loader.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

PackedBundle download_bundle(const BundleSource& source, const fs::path& scratch, Reporter& reporter) {
  if (!source.sha256) {
    throw Error("importing from a URL needs --sha256, since a bundle is code that every OpenCL program loads")
        .hint("`clbootstrap export` prints the hash; so does sha256sum")
        .of_kind(ErrorKind::usage);
  }
  if (source.offline && !lowercase(source.location).starts_with("file:"))
    throw Error("--offline forbids fetching {}", source.shown());
  const fs::path file = scratch / "download.tar.zst";
  reporter.step("Fetching " + source.shown());
  try {
    return {file, download_pinned(source.location, {*source.sha256}, file, reporter)};
  } catch (const Error& error) {
    throw Error("cannot fetch {}: {}", source.shown(), error.what()).of_kind(error.kind);
  }
}

PackedBundle local_bundle(const BundleSource& source, const fs::path& scratch) {
  const fs::path file = fs::absolute(source.location).lexically_normal();
  if (!fs::is_regular_file(file))
    throw Error("{} {}", file.string(), fs::exists(file) ? "is not a regular file" : "does not exist");
  if (has(Strings{".deb", ".rpm"}, lowercase(file.extension().string()))) {
    throw Error("{} is a package, and `import` takes a .tar.zst", file.string())
        .hint("install it with the package manager, like any other");
  }
  // Another user could change the file between our reading its hash and its manifest.
  const fs::path held = is_trusted_file(file) ? file : scratch / file.filename();
  if (held != file) fs::copy_file(file, held);
  const std::string digest = sha256_of_file(held);
  if (source.sha256 && digest != *source.sha256)
    throw Error("wrong SHA-256: expected {}, but {} has {}", *source.sha256, file.string(), digest);
  return {held, digest};
}

}  // namespace

std::string BundleSource::shown() const {
  return is_url() ? without_credentials(location) : location;
}

PackedBundle receive_bundle(const BundleSource& source, const fs::path& scratch, Reporter& reporter) {
  PackedBundle bundle =
      source.is_url() ? download_bundle(source, scratch, reporter) : local_bundle(source, scratch);
  reporter.step("Checking " + source.shown());
  try {
    const TempFolder trial(scratch, "trial-");
    bundle.manifest = unpack_bundle(bundle.file, trial.path());
    if (!has_valid_checksum(bundle.file))
      throw Error("{} was cut short or altered: the checksum at its end does not fit", source.shown());
  } catch (Error& error) {
    if (error.kind == ErrorKind::interrupted || !error.hints.empty()) throw;
    if (contains(error.what(), "No space left"))
      throw std::move(error).hint("set TMPDIR to a folder with more room");
    throw std::move(error).hint("copy it again, or make it anew: clbootstrap export NAME -o FILE.tar.zst");
  }
  refuse_redistribution(bundle.manifest);
  return bundle;
}

void refuse_missing_needs(const Manifest& manifest, const Generation& active, const HostFacts& facts,
                          bool user_scope) {
  Strings missing = manifest.needs.libraries;
  if (!manifest.kit && active.loader() == nullptr && !user_scope) append_new(missing, Strings{kLoaderName});
  // Only a --user install is proved with the caller's own search path.
  const Environment environment = neutral_environment(kSystemVendorsFolder, user_scope);
  std::erase_if(missing, [&](const std::string& name) {
    return locate_library(name, environment) ||
           std::ranges::any_of(manifest.files, [&](const BundleFile& file) {
             return fs::path(file.path).filename() == name;
           });
  });
  for (const auto& tool : manifest.needs.tools) {
    if (!facts.has_program(tool)) missing.push_back("the program " + tool);
  }
  if (missing.empty()) return;

  Error error("{} {} needs what this machine lacks: {}", manifest.title, manifest.version, listing(missing));
  if (facts.packages != nullptr) {
    const Strings packages =
        facts.packages->inventory().missing(packages_to_run(manifest, *facts.distribution.family));
    if (!packages.empty()) {
      error.hints.push_back(fmt::format("no package is installed because of {}; these are missing: {}",
                                        spelling(facts.package_restriction),
                                        facts.packages->install_command(packages)));
    }
  }
  if (has(missing, kLoaderName))
    error.hints.emplace_back("the SDK has a loader: first import its bundle, or install sdk");
  if (user_scope) error.hints.emplace_back("copies of your own will do, on LD_LIBRARY_PATH and PATH");
  throw std::move(error);
}

}  // namespace clb
