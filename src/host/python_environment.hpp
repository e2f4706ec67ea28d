// A conda environment or a virtualenv. Its programs may bring a loader of their own, which does not read the
// system's vendors folder.
#pragma once

#include "os/environment.hpp"

namespace clb {

struct PythonEnvironment {
  fs::path root;
  bool is_conda = false;

  // Returns nothing if the folder is neither.
  static std::optional<PythonEnvironment> at(const fs::path& folder);
  static std::optional<PythonEnvironment> active_in(const Environment& environment);
  // Returns the closest environment above the file.
  static std::optional<PythonEnvironment> holding(const fs::path& file);

  // Returns a text such as "the conda environment /opt/conda".
  std::string label() const;
  // Returns the folder that conda's loader reads.
  fs::path conda_vendors() const { return root / "etc/OpenCL/vendors"; }
  // This includes stale folders: an environment that was remade with another Python keeps the earlier one's.
  std::vector<fs::path> all_site_packages() const;
  // Returns the folders that an interpreter in bin/ reads, that of bin/python first.
  std::vector<fs::path> live_site_packages() const;
  // Returns the first of the live folders, or an empty path if the environment has no Python.
  fs::path site_packages() const;
  // PyOpenCL's folder, if that came as a wheel with a loader in it.
  fs::path wheel_home() const;
  // Returns the loader of PyOpenCL's wheel, or else conda's. The path is empty if programs take the system's
  // loader.
  fs::path bundled_loader() const;
};

}  // namespace clb
