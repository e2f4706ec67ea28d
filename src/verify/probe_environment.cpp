#include "verify/probe_environment.hpp"

#include "icd/vendors.hpp"

namespace clb {

const Strings& loader_variables() {
  static const Strings names{"OCL_ICD_VENDORS",       "OCL_ICD_FILENAMES",        "OPENCL_VENDOR_PATH",
                             "OCL_ICD_PLATFORM_SORT", "OCL_ICD_DEFAULT_PLATFORM", "OPENCL_LAYERS"};
  return names;
}

void point_loader_at(Environment& environment, const fs::path& vendors_folder) {
  environment.erase("OCL_ICD_FILENAMES");
  // Khronos loaders from before April 2020 need the slash.
  environment["OCL_ICD_VENDORS"] = (vendors_folder / "").string();
}

Environment neutral_environment(const fs::path& vendors_folder, bool keep_paths) {
  Environment environment = clean_environment(keep_paths ? Strings{"PATH", "LD_LIBRARY_PATH"} : Strings{});
  if (vendors_folder != kSystemVendorsFolder) point_loader_at(environment, vendors_folder);
  return environment;
}

}  // namespace clb
