// A vendors folder of our own making, in which loaders find the runtimes in the order that we choose.
//
// The file system decides the order of the names, so the names say nothing. Each N.icd is a symlink to N, and
// N is then made to lead to the runtime that belongs in that place. Changing N leaves the order alone, so
// several runs may fill one folder at once. templates/link/startup.py keeps such a folder in the same way.
#pragma once

#include "verify/loader.hpp"

namespace clb {

// Each source becomes a link to its .icd, or without one a file that names its library. Programs may be
// reading the folder, so what is right is left alone.
void fill_in_order(const fs::path& folder, const std::vector<DriverSource>& sources);

// Returns the sources that fill_in_order put in the folder.
std::vector<DriverSource> sources_in_order(const fs::path& folder);

}  // namespace clb
