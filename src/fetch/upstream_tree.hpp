// Upstream's source, recovered from a Debian binary package that holds it with Debian's patches applied. The
// package changes with each of Debian's revisions, but what is left without the patches does not, so that is
// what a recipe pins.
#pragma once

#include "packages/apt_source.hpp"

namespace clb {

// Writes the tree's regular files to `file` as a .tar.gz, for the caller to check. `archive` is the source's
// path in the package, and `scratch` an existing folder.
void recover_upstream_tree(const DebianSources::PatchedSource& source, const std::string& archive,
                           const fs::path& scratch, const fs::path& file);

}  // namespace clb
