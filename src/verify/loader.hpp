// What a libOpenCL.so.1 will load. Loaders differ, and say nothing of it.
#pragma once

#include "os/temp_folder.hpp"
#include "verify/probe.hpp"

namespace clb {

// Read from the loader's own bytes, where its folder and the names of its variables stand as text. That holds
// for builds that we have never met, such as conda's and an SDK's. The two families differ:
//
//                       ocl-icd                                         Khronos
//   OCL_ICD_VENDORS     a folder, an .icd or a library; empty is unset  a folder only
//   OCL_ICD_FILENAMES   not read by older releases                      libraries, besides the folder's
//   OPENCL_VENDOR_PATH  replaces the default folder                     not read
//   an .icd's text      the first line                                  the whole file, less a last line
//   break
struct LoaderRules {
  // Otherwise it is taken to follow the Khronos loader, from which vendors' copies derive.
  bool is_ocl_icd = false;
  fs::path default_folder;
  // Those of loader_variables() that it reads.
  Strings variables;
  // False for a stub, which is there only to be linked against, and for a driver under a loader's name.
  bool reads_icd_files = true;

  // Whether it can be pointed at another vendors folder.
  bool steerable() const { return has(variables, "OCL_ICD_VENDORS"); }
};

LoaderRules read_loader_rules(const fs::path& loader);

// Options under which the loader opens these libraries, in this order, and no others. They hold while this
// lives.
class Isolation {
 public:
  Isolation(ProbeOptions options, const Strings& libraries);
  const ProbeOptions& options() const { return options_; }

 private:
  TempFolder vendors_;
  ProbeOptions options_;
};

// One thing that a loader is told to load.
struct DriverSource {
  // Empty if a variable names the library itself.
  fs::path icd;
  std::string variable;
  // As the loader reads it. Empty if the .icd cannot be read.
  std::string library_name;

  std::string origin() const { return icd.empty() ? variable : icd.string(); }
};

struct LoaderView {
  // Empty if a variable names one file in a folder's place.
  fs::path folder;
  // The variable that replaced the default folder, if one did.
  std::string chosen_by;
  // In the order of loading.
  std::vector<DriverSource> sources;
};

LoaderView loader_view(const LoaderRules& rules, const Environment& environment);

// The file that dlopen would find under the environment's LD_LIBRARY_PATH, with symlinks followed.
std::optional<fs::path> locate_library(const std::string& name, const Environment& environment);

// For each platform of the survey, what registered it. An origin is empty where that cannot be told.
std::vector<DriverSource> sources_of_platforms(const Survey& survey, const ProbeOptions& options);

// A loader opens its drivers inside clGetPlatformIDs. If one of them fails when opened alone, this is that
// failure, with the .icd named.
std::optional<ProbeFailure> first_failing_driver(const Survey& survey, const ProbeOptions& options);

}  // namespace clb
