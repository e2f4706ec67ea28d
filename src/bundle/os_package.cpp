#include "bundle/os_package.hpp"

#include "base/error.hpp"
#include "build_settings.hpp"
#include "bundle/bundle.hpp"
#include "bundle/relocation.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "os/temp_folder.hpp"

namespace clb {
namespace {

// This is the start of the year 2000, since Debian's archive tools refuse dates near 1970.
constexpr const char* kPackageDate = "946684800";

fs::path packaged_tree(const Manifest& manifest) {
  return fs::path("/usr/lib") / os_package_name(manifest);
}

// No recipe's name has a dot, so no install of ours registers under this one.
fs::path packaged_icd(const Manifest& manifest) {
  return fs::path(kSystemVendorsFolder) / managed_icd_name(manifest.name + ".package");
}

// A manifest may have come from elsewhere, and a line break would start a field of its own.
std::string one_line(const std::string& text) {
  return join(words(replace_all(text, "\n", " ")), " ");
}

std::string package_summary(const Manifest& manifest) {
  return one_line(fmt::format("{} {}, an OpenCL runtime", manifest.title, manifest.version));
}

std::string package_description(const Manifest& manifest) {
  return one_line(fmt::format("Build {} by clbootstrap, on {}: {}.", id_of_entry(manifest.entry_name()),
                              manifest.built.distribution, manifest.built.summary()));
}

Strings dependencies_for(const Manifest& manifest, PackageManagerKind manager) {
  Strings needs;
  for (const auto& family : known_families()) {
    if (family.manager == manager) append_new(needs, packages_to_run(manifest, family));
  }
  std::ranges::transform(needs, needs.begin(), one_line);
  return needs;
}

// Lays out the package's files under `root`, with modes that do not depend on the umask.
void stage_package(const fs::path& folder, const Manifest& manifest, const fs::path& root) {
  const fs::path tree = root / packaged_tree(manifest).relative_path();
  copy_bundle(folder, manifest, tree);
  relocate_bundle(tree, manifest, packaged_tree(manifest));
  const fs::path icd = root / packaged_icd(manifest).relative_path();
  make_folders(icd.parent_path());
  write_durably(icd, icd_bytes_for(packaged_tree(manifest) / manifest.library));
}

void require_packager(const char* program, const char* packages) {
  if (!find_program(program, kSystemPath))
    throw Error("this format needs {}, which is not installed", program).hint("it is in {}", packages);
}

std::string run_packager(Strings argv, const TempFolder& scratch) {
  Environment environment = clean_environment();
  environment["SOURCE_DATE_EPOCH"] = kPackageDate;
  // This keeps rpmbuild from reading the user's ~/.rpmmacros.
  environment["HOME"] = scratch.path();
  environment["TMPDIR"] = scratch.path();
  return run_checked({.argv = std::move(argv), .environment = environment, .folder = scratch.path()});
}

std::string rpm_literal(const std::string& text) {
  return replace_all(text, "%", "%%");
}

std::string rpm_spec(const Manifest& manifest, int revision) {
  std::string requirements;
  for (const auto& need : dependencies_for(manifest, PackageManagerKind::dnf)) {
    const std::string rich = contains(need, "|") ? "(" + replace_all(need, "|", "or") + ")" : need;
    requirements += fmt::format("Requires: {}\n", rpm_literal(rich));
  }
  return fmt::format(R"(Name: {name}
Version: {version}
Release: {revision}
Summary: {summary}
License: see {tree}/licenses
AutoReqProv: no
Requires: glibc >= {glibc}
{requirements}
%description
{description}

%install
cp -a "$HOME/staged/." "$RPM_BUILD_ROOT"

%files
%defattr(-,root,root,755)
%dir /etc/OpenCL
%dir {vendors}
{icd}
{tree}
)",
                     fmt::arg("name", os_package_name(manifest)), fmt::arg("version", manifest.version),
                     fmt::arg("revision", revision), fmt::arg("requirements", requirements),
                     fmt::arg("summary", rpm_literal(package_summary(manifest))),
                     fmt::arg("description", rpm_literal(package_description(manifest))),
                     fmt::arg("glibc", manifest.needs.glibc), fmt::arg("vendors", kSystemVendorsFolder),
                     fmt::arg("icd", packaged_icd(manifest).string()),
                     fmt::arg("tree", packaged_tree(manifest).string()));
}

}  // namespace

Strings packages_to_run(const Manifest& manifest, const Family& family) {
  const auto found = manifest.needs.packages.find(family.name);
  Strings needs = found == manifest.needs.packages.end() ? Strings{} : found->second;
  if (manifest.kit) return needs;
  Strings loaders;
  for (const auto& loader : family.loaders) loaders.push_back(loader.package);
  needs.push_back(join(loaders, " | "));
  return needs;
}

std::string os_package_name(const Manifest& manifest) {
  return "clbootstrap-" + replace_all(manifest.name, "_", "-");
}

void write_deb(const fs::path& folder, int revision, const fs::path& file) {
  require_packager("dpkg-deb", "the package dpkg");
  const Manifest manifest = read_manifest(folder);
  const TempFolder scratch;
  const fs::path root = scratch.path() / "staged";
  stage_package(folder, manifest, root);
  make_folders(root / "DEBIAN");
  // The .icd is not declared a conffile, since `apt-get remove` would then leave it behind, naming a library
  // that is gone.
  write_durably(
      root / "DEBIAN/control",
      fmt::format("Package: {}\nVersion: {}-{}\nArchitecture: {}\nSection: libs\nPriority: optional\n"
                  "Maintainer: {}\nInstalled-Size: {}\n"
                  "Provides: opencl-icd\nDepends: libc6 (>= {}), {}\nDescription: {}\n {}\n",
                  os_package_name(manifest), manifest.version, revision,
                  trim(run_packager({"dpkg", "--print-architecture"}, scratch)), kMaintainer,
                  manifest.total_size() / 1024 + 1, manifest.needs.glibc,
                  join(dependencies_for(manifest, PackageManagerKind::apt), ", "), package_summary(manifest),
                  package_description(manifest)));
  run_packager({"dpkg-deb", "--root-owner-group", "-Zzstd", "--threads-max=1", "--build", root, file},
               scratch);
}

void write_rpm(const fs::path& folder, int revision, const fs::path& file) {
  require_packager("rpmbuild", "the package rpm-build on Fedora, and rpm on Debian");
  const Manifest manifest = read_manifest(folder);
  const TempFolder scratch;
  stage_package(folder, manifest, scratch.path() / "staged");
  write_file(scratch.path() / "package.spec", rpm_spec(manifest, revision));
  Strings argv{"rpmbuild", "-bb", "--quiet", "package.spec"};
  // Nothing may strip or rewrite the files, since the manifest has their hashes.
  for (const auto& macro :
       Strings{"_topdir " + rpm_literal(scratch.path()), "_tmppath %{_topdir}", "_rpmdir %{_topdir}",
               "_rpmfilename package.rpm", "__os_install_post %{nil}", "__arch_install_post %{nil}",
               "debug_package %{nil}", "_build_id_links none", "_binary_payload w3.zstdio",
               "_buildhost clbootstrap", "use_source_date_epoch_as_buildtime 1",
               "clamp_mtime_to_source_date_epoch 1"}) {
    argv.insert(argv.end(), {"--define", macro});
  }
  run_packager(argv, scratch);
  fs::copy_file(scratch.path() / "package.rpm", file, fs::copy_options::overwrite_existing);
}

}  // namespace clb
