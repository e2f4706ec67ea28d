// The store: one folder for each bundle. An entry appears whole, by one rename, and never changes.
#pragma once

#include <sys/types.h>

#include "bundle/bundle.hpp"
#include "store/prefix.hpp"

namespace clb {

// Returns every entry's name, whether or not a generation uses it.
Strings list_entries(const Prefix& prefix);
// Returns nothing if the entry is absent or its manifest is unreadable.
std::optional<Manifest> entry_manifest(const Prefix& prefix, const std::string& entry);

// Returns the reasons why the entry cannot be used, or none if it can.
Strings entry_damage(const Prefix& prefix, const std::string& entry, CheckDepth depth);

// Copies the bundle, a file or another user's folder, into the prefix before checking its hash, so whoever
// can write to the original cannot swap it afterwards. Keeps an entry of the same name if that is intact, and
// replaces it otherwise.
void add_entry(const Prefix& prefix, const fs::path& file, const std::string& sha256,
               const std::string& entry);

// Deletes only what the entry's manifest lists. Returns whether the folder is gone afterwards.
bool remove_entry(const Prefix& prefix, const std::string& entry);

// Returns a process that has one of the entry's files mapped, if there is one.
std::optional<pid_t> entry_user(const Prefix& prefix, const std::string& entry);

}  // namespace clb
