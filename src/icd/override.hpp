// Changing an .icd that is not ours, so that it can be put back.
//
// The original is only ever renamed or hard-linked, to a name beside it that no loader reads, so its bytes,
// mode, owner and labels survive. All state is in the folder itself: each function can be repeated after a
// crash at any point.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

struct IcdOverride {
  std::string file;
  // What we write in the file's place. If it is unset, the file is only set aside.
  std::optional<std::string> bytes;
  // The package that owned the file when it was overridden, if one did.
  std::string owner;

  bool operator==(const IcdOverride&) const = default;
};

// Returns the name under which the original is kept.
fs::path set_aside_name(const fs::path& file);

// Whether the file is as the override left it.
bool is_applied(const IcdOverride& wanted);

// `our_bytes` lists every content that we may have written to this file. Any other content is kept as the
// original.
void apply_override(const IcdOverride& wanted, const Strings& our_bytes);

enum class RevertResult {
  restored,
  // Someone has put another file there since. Theirs stays.
  kept_theirs,
};

RevertResult revert_override(const fs::path& file, const Strings& our_bytes);

}  // namespace clb
