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
  // Empty if it has no Python.
  fs::path site_packages() const;
  // PyOpenCL's folder, if that came as a wheel with a loader in it.
  fs::path wheel_home() const;
  // The wheel's, else conda's. Empty if its programs take the system's.
  fs::path own_loader() const;
};

}  // namespace clb
