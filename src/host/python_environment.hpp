// A conda environment or a virtualenv. Its programs may bring a loader of their own, which does not read the
// system's vendors folder.
#pragma once

#include "os/environment.hpp"

namespace clb {

struct PythonEnvironment {
  fs::path root;
  bool is_conda = false;

  // Nothing if the folder is neither.
  static std::optional<PythonEnvironment> at(const fs::path& folder);
  static std::optional<PythonEnvironment> active_in(const Environment& environment);
  // The closest one above the file.
  static std::optional<PythonEnvironment> holding(const fs::path& file);

  // "the conda environment /opt/conda"
  std::string label() const;
  // The folder that conda's loader reads.
  fs::path condas_vendors() const { return root / "etc/OpenCL/vendors"; }
  // An environment that was remade with another Python keeps the folder of the one before.
  std::vector<fs::path> all_site_packages() const;
  // Those that an interpreter in bin/ reads. That of bin/python comes first.
  std::vector<fs::path> live_site_packages() const;
  // The first of those. Empty if it has no Python.
  fs::path site_packages() const;
  // PyOpenCL's folder, if that came as a wheel with a loader in it.
  fs::path wheel_home() const;
  // The wheel's, else conda's. Empty if its programs take the system's.
  fs::path own_loader() const;
};

}  // namespace clb
