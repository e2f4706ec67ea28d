// Root runs what it finds in the prefix, the cache and the recipes, so nobody else may be able to change
// those. For any other user these checks always pass. docs/reference/trust.md has the rules.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace clb {

namespace fs = std::filesystem;

class UntrustedPath : public Error {
 public:
  UntrustedPath(Error error, fs::path unsafe_part)
      : Error(std::move(error)), culprit(std::move(unsafe_part)) {}

  fs::path culprit;
};

// What messages call a path, and the alternative that they suggest.
struct PathRole {
  std::string_view noun;
  std::string_view alternative;
  // Root does not need the path when an ordinary user runs the command.
  bool can_stay_with_user = false;
};

inline constexpr PathRole kPrefixRole{"the prefix",
                                      "choose another --prefix, or install with --user and without sudo"};
inline constexpr PathRole kVendorsRole{"the vendors folder", "choose another --vendors-dir"};
inline constexpr PathRole kCacheRole{"the cache", "choose another --cache-dir", true};
inline constexpr PathRole kRecipesRole{"the recipes in", "copy them to a folder of root's", true};

// Implements --trust. For the rest of the run, these folders, their contents and their parents pass the
// checks.
void trust_folders(const std::vector<fs::path>& folders);

// Throws UntrustedPath if another user can change the folder, anything on the way to it, or anything in the
// trees that `parts` names in it. The folder need not exist.
void refuse_untrusted_folder(const fs::path& folder, const PathRole& role,
                             const std::vector<fs::path>& parts = {});

// Call this just before a file is opened. In a folder such as /tmp, another user may since have taken a name
// that was free. So there the next part of the path must exist and be root's, after which it cannot be
// replaced.
void refuse_untrusted_file(const fs::path& file);

// Works like make_folders, but never below a name that another user has taken.
void make_trusted_folders(const fs::path& folder);

// Whether other users cannot replace root's new files and folders in `folder`, as they cannot in /tmp.
bool is_safe_for_scratch(const fs::path& folder);

// Whether the file, as it is now, can be changed only by root.
bool is_trusted_file(const fs::path& file);

// Whether the file is trusted and this user owns it. --trust does not waive the ownership.
bool is_owned_by_this_user(const fs::path& file);

}  // namespace clb
