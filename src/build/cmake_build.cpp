#include "build/cmake_build.hpp"

#include "archive/unpack.hpp"
#include "build/build_log.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"

namespace clb {
namespace {

// This is CMake's install prefix. Bundles are relocatable, so nothing may ever be looked up under it.
constexpr const char* kNominalPrefix = "/clbootstrap";

// CMake's package files find their own prefix. Those of pkg-config have to be told how.
void relocate_pkg_config_files(const fs::path& tree) {
  for (const char* folder : {"lib/pkgconfig", "share/pkgconfig"}) {
    for (const auto& file : list_folder(tree / folder)) {
      if (!is_within(real_path(file), real_path(tree)) || file.extension() != ".pc") continue;
      write_file(file,
                 replace_all(read_file(file), std::string("=") + kNominalPrefix, "=${pcfiledir}/../.."));
    }
  }
}

}  // namespace

CMakeBuild::CMakeBuild(const BuildSpec& spec, const Toolchain& toolchain, fs::path scratch, fs::path log,
                       Reporter& reporter)
    : spec_(spec),
      scratch_(std::move(scratch)),
      source_(scratch_ / "source"),
      extra_(scratch_ / "extra"),
      build_(scratch_ / "build"),
      tree_((scratch_ / "stage") += kNominalPrefix),
      log_(std::move(log)),
      environment_(toolchain.environment),
      placeholders_{{"id", spec.key.digest().substr(0, 12)},
                    {"version", spec.release->version.text()},
                    {"cpu", toolchain.cpu.name},
                    {"files", scratch_ / "files"},
                    {"extra", extra_},
                    {"stage", tree_}},
      reporter_(reporter) {
  if (toolchain.llvm) {
    placeholders_.insert({{"llvm", std::to_string(toolchain.llvm->major_version())},
                          {"llvm_config", toolchain.llvm->config},
                          {"llvm_bindir", toolchain.llvm->bin_folder},
                          {"llvm_libdir", toolchain.llvm->lib_folder}});
  }
  if (toolchain.pinned) placeholders_["toolchain"] = toolchain.pinned->prefix;
  make_folders(scratch_ / "tmp");
  environment_["HOME"] = environment_["TMPDIR"] = scratch_ / "tmp";
  environment_["DESTDIR"] = scratch_ / "stage";
  // The source may lie inside someone's checkout, whose commit is not its version.
  environment_["GIT_CEILING_DIRECTORIES"] = scratch_;
}

std::optional<Error> CMakeBuild::prepare(const std::vector<SourceArchive>& sources) {
  reporter_.step("Configuring " + spec_.label());
  for (const auto& folder : {source_, extra_}) fs::remove_all(folder);
  for (const auto& archive : sources) unpack_source(archive);
  return apply_patches();
}

fs::path CMakeBuild::build_and_install(unsigned jobs) {
  for (const auto& part : spec_.release->parts()) {
    configure(part);
    check_expectations(part);
    reporter_.step(fmt::format("Building {}{} with {}", spec_.label(), part.empty() ? "" : " (" + part + ")",
                               counted(jobs, "job")));
    // Ninja is run directly, since `cmake --build` would not pass a signal on to it.
    run_logged("building", {"ninja", "-C", build_ / part, "-j", std::to_string(jobs)});
    run_logged("installing", {"cmake", "--install", build_ / part, "--strip"});
  }
  finish_tree();
  return tree_;
}

void CMakeBuild::unpack_source(const SourceArchive& archive) {
  const fs::path unpacked = scratch_ / "unpacked";
  make_folders(unpacked);
  unpack(archive.file, unpacked);
  const auto top = list_folder(unpacked);
  const bool wrapped = top.size() == 1 && fs::is_directory(fs::symlink_status(top.front()));
  const fs::path& parent = archive.is_extra ? extra_ : source_;
  make_folders(parent);
  fs::rename(wrapped ? top.front() : unpacked, archive.part.empty() ? parent : parent / archive.part);
}

std::optional<Error> CMakeBuild::apply_patches() {
  const auto write_asset = [&](const std::string& name, const std::string& contents) {
    fs::path file = scratch_ / "files" / name;
    make_folders(file.parent_path());
    write_file(file, contents);
    return file;
  };
  for (const auto& name : spec_.settings.files) write_asset(name, spec_.recipe->assets.at(name));
  for (const auto& name : spec_.settings.patches) {
    const fs::path patch = write_asset(name, spec_.recipe->assets.at(name));
    try {
      run_logged("applying " + name + " to",
                 {"patch", "--strip=1", "--batch", "--forward", "--no-backup-if-mismatch", "--directory",
                  source_, "--input", patch});
    } catch (const Error& error) {
      // After an interrupt, or on a full disk, trying another source would not help.
      if (error.kind == ErrorKind::interrupted || !has_free_space(scratch_)) throw;
      return error;
    }
  }
  return std::nullopt;
}

void CMakeBuild::configure(const std::string& part) {
  Strings argv{"cmake",
               "-S",
               source_ / part,
               "-B",
               build_ / part,
               "-G",
               "Ninja",
               fmt::format("-DCMAKE_INSTALL_PREFIX={}", kNominalPrefix),
               "-DCMAKE_INSTALL_LIBDIR=lib"};
  for (const auto& [name, value] : spec_.settings.switches)
    argv.push_back(fmt::format("-D{}={}", name, filled(value)));
  run_logged("configuring", std::move(argv));
}

// A project may accept a CMake switch and then ignore it, as PoCL does when it cannot build its ICD.
void CMakeBuild::check_expectations(const std::string& part) const {
  constexpr std::size_t kMaxFileSize = std::size_t{64} << 20U;
  for (const auto& expectation : spec_.settings.expectations) {
    if (!part.empty() && !expectation.file.starts_with(part + "/")) continue;
    const std::string wanted = filled(expectation.contains);
    if (contains(try_read_file(build_ / expectation.file, kMaxFileSize).value_or(""), wanted)) continue;
    throw Error("{} was configured, but {}", spec_.label(), expectation.problem)
        .quoting(fmt::format("{} lacks: {}", expectation.file, wanted))
        .hint("the whole log is in {}", log_.string());
  }
}

// A placeholder, or a link that the build has installed, could lead anywhere on the host.
fs::path CMakeBuild::in_tree(const std::string& name) const {
  fs::path path = tree_ / filled(name);
  if (!is_within(real_path(path.parent_path()), real_path(tree_))) {
    throw Error("the recipe of {} names {}, which lies outside what its build installed", spec_.label(),
                filled(name));
  }
  return path;
}

void CMakeBuild::finish_tree() const {
  if (!path_exists(in_tree(spec_.settings.library))) {
    throw Error("the build of {} installed no {}", spec_.label(), filled(spec_.settings.library))
        .hint("the whole log is in {}", log_.string());
  }
  for (const auto& name : spec_.settings.discard) fs::remove_all(in_tree(name));
  relocate_pkg_config_files(tree_);
  const auto copy_licenses = [](const Strings& names, const fs::path& from, const fs::path& to) {
    for (const auto& name : names) {
      make_folders((to / name).parent_path());
      write_file(to / name, read_file(from / name));
    }
  };
  copy_licenses(spec_.settings.licenses, source_, tree_ / "licenses" / spec_.recipe->name);
  copy_licenses(spec_.settings.extra_licenses, extra_, tree_ / "licenses");
}

void CMakeBuild::run_logged(const std::string& activity, Strings argv) {
  const std::string program = argv.front();
  const ProcessResult outcome = run({.argv = std::move(argv),
                                     .environment = environment_,
                                     .folder = scratch_,
                                     .log = log_,
                                     .on_line = [&](const std::string& line) {
                                       reporter_.detail(line);
                                       if (const auto count = ninja_progress(line))
                                         reporter_.progress(count->first, count->second);
                                     }});
  if (outcome.succeeded()) return;
  Error error = Error("{} {} failed: {} {}", activity, spec_.label(), program, outcome.status_text())
                    .quoting(error_excerpt(outcome.output));
  // When the disk is full, the message that says so cannot reach the log.
  constexpr std::uint64_t kAlmostFull = std::uint64_t{1} << 20U;
  if (const auto trouble = resource_exhaustion_hint(
          free_space(scratch_) < kAlmostFull ? "No space left on device" : outcome.output)) {
    error.hints.push_back(*trouble);
  }
  throw std::move(error).hint("the whole log is in {}", log_.string());
}

}  // namespace clb
