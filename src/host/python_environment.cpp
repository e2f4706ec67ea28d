#include "host/python_environment.hpp"

#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

fs::path loader_in_wheel(const fs::path& site_packages) {
  for (const char* folder : {"pyopencl.libs", "pyopencl/.libs"}) {
    for (const auto& file :
         site_packages.empty() ? std::vector<fs::path>{} : list_folder(site_packages / folder)) {
      if (file.filename().string().starts_with("libOpenCL")) return file;
    }
  }
  return {};
}

}  // namespace

std::optional<PythonEnvironment> PythonEnvironment::at(const fs::path& folder) {
  const fs::path root = real_path(fs::absolute(folder));
  const bool is_conda = path_exists(root / "conda-meta");
  if (!is_conda && !path_exists(root / "pyvenv.cfg")) return std::nullopt;
  return PythonEnvironment{root, is_conda};
}

std::optional<PythonEnvironment> PythonEnvironment::active_in(const Environment& environment) {
  // A virtualenv may be entered from within a conda environment.
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (!environment.contains(name) || environment.at(name).empty()) continue;
    if (auto found = at(environment.at(name))) return found;
  }
  return std::nullopt;
}

std::optional<PythonEnvironment> PythonEnvironment::holding(const fs::path& file) {
  for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (auto found = at(folder)) return found;
  }
  return std::nullopt;
}

std::string PythonEnvironment::label() const {
  return (is_conda ? "the conda environment " : "the virtualenv ") + root.string();
}

fs::path PythonEnvironment::site_packages() const {
  for (const auto& folder : list_folder(root / "lib")) {
    if (folder.filename().string().starts_with("python") && path_exists(folder / "site-packages"))
      return real_path(folder / "site-packages");
  }
  return {};
}

fs::path PythonEnvironment::wheel_home() const {
  return loader_in_wheel(site_packages()).empty() ? fs::path() : site_packages() / "pyopencl";
}

fs::path PythonEnvironment::own_loader() const {
  if (fs::path loader = loader_in_wheel(site_packages()); !loader.empty()) return loader;
  const fs::path condas = root / "lib/libOpenCL.so.1";
  return is_conda && path_exists(condas) ? real_path(condas) : fs::path();
}

}  // namespace clb
