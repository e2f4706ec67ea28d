// Works out what a libOpenCL.so.1 will load. Loaders differ in that, and offer no way to ask.
#pragma once

#include "os/temp_folder.hpp"
#include "verify/probe.hpp"

namespace clb {

// The rules are read from the loader's binary, which has its folder and its variables' names as text. That
// also works for builds that we have never seen, such as conda's and an SDK's. The two families differ:
//
//                       ocl-icd                                         Khronos
//   OCL_ICD_VENDORS     a folder, an .icd or a library; empty is unset  a folder only
//   OCL_ICD_FILENAMES   not read by older releases                      libraries, besides the folder's
//   OPENCL_VENDOR_PATH  replaces the default folder                     not read
//   an .icd's text      the first line                                  all of it but a final line break
struct LoaderRules {
  // Any other loader is assumed to follow the Khronos loader, from which vendors' copies derive.
  bool is_ocl_icd = false;
  fs::path default_folder;
  // The variables of loader_variables() that this loader reads.
  Strings variables;
  // It is false for a stub that exists only to be linked against, and for a driver that is installed under a
  // loader's name.
  bool reads_icd_files = true;

  // Whether it can be pointed at another vendors folder.
  bool can_be_redirected() const { return has(variables, "OCL_ICD_VENDORS"); }
};

LoaderRules read_loader_rules(const fs::path& loader);

// A temporary vendors folder, and probe options under which the loader opens only these libraries, in this
// order. The options are valid while this object lives.
class IsolatedVendors {
 public:
  IsolatedVendors(ProbeOptions options, const Strings& libraries);
  const ProbeOptions& options() const { return options_; }

 private:
  TempFolder vendors_;
  ProbeOptions options_;
};

// One thing that a loader is told to load.
struct DriverSource {
  // It is empty if a variable names the library itself.
  fs::path icd;
  std::string variable;
  // The name as the loader reads it. It is empty if the .icd cannot be read.
  std::string library_name;

  std::string origin() const { return icd.empty() ? variable : icd.string(); }
};

struct IcdList {
  // It is empty if a variable names one file in a folder's place.
  fs::path folder;
  // The variable that replaced the default folder, if one did.
  std::string chosen_by;
  // They are in the order of loading.
  std::vector<DriverSource> sources;
};

IcdList list_icds(const LoaderRules& rules, const Environment& environment);

// Returns the file that dlopen would find under the environment's LD_LIBRARY_PATH, with symlinks followed.
std::optional<fs::path> locate_library(const std::string& name, const Environment& environment);

// Returns what registered each platform. An item's origin() is empty where that cannot be told.
std::vector<DriverSource> sources_of_platforms(const Enumeration& enumeration, const ProbeOptions& options);

// A loader opens its drivers inside clGetPlatformIDs, which hides the one at fault. This opens each alone,
// and returns the first failure with its .icd named.
std::optional<ProbeFailure> first_failing_driver(const Enumeration& enumeration, const ProbeOptions& options);

}  // namespace clb
