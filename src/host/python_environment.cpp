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

// Returns "3.11" for python3.11, pypy3.11-c or 3.11.2, or an empty text if there is no minor number.
std::string python_version_in(const std::string& text) {
  const auto start = text.find_first_of("0123456789");
  if (start == std::string::npos) return "";
  const Strings numbers =
      split(text.substr(start, text.find_first_not_of("0123456789.", start) - start), '.');
  return numbers.size() < 2 ? "" : numbers[0] + "." + numbers[1];
}

bool is_interpreter_name(const std::string& name) {
  return std::ranges::any_of(Strings{"python", "pypy"}, [&](const std::string& start) {
    return name.starts_with(start) &&
           name.find_first_not_of("0123456789.t", start.size()) == std::string::npos;
  });
}

// venv writes `version`; virtualenv and uv write `version_info`.
std::string configured_python_version(const fs::path& root) {
  for (const auto& line : lines(try_read_file(root / "pyvenv.cfg").value_or(""))) {
    const Strings setting = split(line, '=');
    if (setting.size() == 2 && has(Strings{"version", "version_info"}, trim(setting[0])))
      return python_version_in(setting[1]);
  }
  return "";
}

// The files in bin/ decide, since pyvenv.cfg is not updated when the system's Python is upgraded. No
// interpreter is run.
Strings python_versions(const fs::path& root) {
  Strings versions;
  for (const auto& program : list_folder(root / "bin")) {
    std::error_code dangling;
    if (!is_interpreter_name(program.filename()) || !fs::exists(program, dangling)) continue;
    const std::string named = python_version_in(real_path(program).filename());
    append_new(versions, Strings{named.empty() ? configured_python_version(root) : named});
  }
  return without(versions, {""});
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

std::vector<fs::path> PythonEnvironment::all_site_packages() const {
  std::vector<fs::path> folders;
  for (const auto& folder : list_folder(root / "lib")) {
    if (is_interpreter_name(folder.filename()) && path_exists(folder / "site-packages"))
      append_new(folders, std::vector{real_path(folder / "site-packages")});
  }
  return folders;
}

std::vector<fs::path> PythonEnvironment::live_site_packages() const {
  std::vector<fs::path> folders;
  for (const auto& version : python_versions(root)) {
    for (const auto& folder : list_folder(root / "lib")) {
      if (is_interpreter_name(folder.filename()) && python_version_in(folder.filename()) == version &&
          path_exists(folder / "site-packages")) {
        append_new(folders, std::vector{real_path(folder / "site-packages")});
      }
    }
  }
  return folders;
}

fs::path PythonEnvironment::site_packages() const {
  const std::vector<fs::path> folders = live_site_packages();
  return folders.empty() ? fs::path() : folders.front();
}

fs::path PythonEnvironment::wheel_home() const {
  return loader_in_wheel(site_packages()).empty() ? fs::path() : site_packages() / "pyopencl";
}

fs::path PythonEnvironment::bundled_loader() const {
  if (fs::path loader = loader_in_wheel(site_packages()); !loader.empty()) return loader;
  const fs::path conda_loader = root / "lib/libOpenCL.so.1";
  return is_conda && path_exists(conda_loader) ? real_path(conda_loader) : fs::path();
}

}  // namespace clb
