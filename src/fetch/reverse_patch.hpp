// Taking a unified diff back out of a tree. It is done here and not by patch(1), which may not be installed
// yet, and which root should not run on input that nothing has checked.
#pragma once

#include <filesystem>
#include <string_view>

namespace clb {

// Works like `patch --reverse --strip=1 --fuzz=0`, but files that the tree lacks are skipped. Throws if a
// hunk is not found, or a path would leave the tree, which must hold no symlinks.
void reverse_patch(std::string_view patch, const std::filesystem::path& tree);

}  // namespace clb
