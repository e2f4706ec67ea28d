// A wheel's loader, or the system's, can be pointed at our runtimes only through OCL_ICD_VENDORS, which
// replaces the folder that it reads. So a .pth file, which Python runs at start, sets that to a folder in the
// environment that has the other runtimes first, and ours after them.
#pragma once

#include "host/python_environment.hpp"
#include "plan/install_layout.hpp"

namespace clb {

class PythonStartup {
 public:
  // `name` tells this install's files from another's.
  PythonStartup(const PythonEnvironment& python, const InstallLayout& layout, std::string name)
      : python_(python), layout_(layout), name_(std::move(name)) {}

  // Returns the .pth files that the environment needs. There are none if conda's loader serves all its
  // programs.
  std::vector<fs::path> files() const;
  fs::path merged_folder() const { return python_.root / (name_ + ".vendors"); }
  // Returns the .pth files and the folder that are there, needed or not.
  std::vector<fs::path> in_place() const;

  // Whether the needed files have the right contents.
  bool is_current() const;
  void write() const;

 private:
  std::vector<fs::path> other_folders() const;
  std::vector<fs::path> registrations() const;
  std::string text() const;

  const PythonEnvironment& python_;
  const InstallLayout& layout_;
  std::string name_;
};

}  // namespace clb
