#pragma once

#include <filesystem>

#include "base/reporter.hpp"

namespace clb {

// Gives a tree the SELinux labels that policy names for its path. A rename keeps those of the staging folder,
// and a confined program may load only what is labelled as a library.
void restore_labels(const std::filesystem::path& tree, Reporter& reporter);

}  // namespace clb
