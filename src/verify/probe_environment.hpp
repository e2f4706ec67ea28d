#pragma once

#include "os/environment.hpp"

namespace clb {

// Returns the variables by which a loader is told where to look, or what to put first.
const Strings& loader_variables();

// Makes ocl-icd and the Khronos loader read this folder and nothing else.
void point_loader_at(Environment& environment, const fs::path& vendors_folder);

// Returns the environment of a program that no shell profile has changed, with the loader reading
// `vendors_folder`. `keep_paths` keeps the caller's PATH and LD_LIBRARY_PATH, on which a cluster's modules
// rely.
Environment neutral_environment(const fs::path& vendors_folder, bool keep_paths);

}  // namespace clb
