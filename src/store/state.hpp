#pragma once

#include <optional>

#include "store/generation.hpp"

namespace clb {

// Everything that a prefix remembers. It is one file, so that one rename commits any change.
struct State {
  // Whether it was made with --user.
  bool user_scope = false;
  // Where the current generation is registered.
  std::string vendors_folder;
  int current = 0;
  int last_number = 0;
  // Oldest first, without generation 0.
  std::vector<Generation> generations;
  // Build and run-time packages that we installed. They belong to no generation, and stay until a purge.
  Strings added_packages;
  // Run-time packages that were already there as mere dependencies, and that we shielded from autoremove.
  Strings shielded_packages;
  // Folders that we created, and remove once they are empty.
  Strings created_folders;

  // Null if there is none; generation 0 always exists.
  const Generation* find(int number) const;
  const Generation& active() const { return *find(current); }
  // The store entries that any generation names.
  Strings entries() const;
  // Changes whenever the generations do, or which of them is current.
  std::string fingerprint() const;
  // Whether the generation that it was made from has been deleted.
  bool has_lost_parent(const Generation& generation) const;
  // Forgets generations; their children inherit their parents.
  void drop_generations(const std::vector<int>& numbers);
};

// Work that has begun and may have been cut off. It is written before the first change, and removed after the
// last.
struct Journal {
  // A switch from the generation with this number to `target`. It is committed once the state names the
  // target as current: before that the next run undoes it, and after that finishes it.
  int from = 0;
  std::optional<Generation> target;
  // Without a target, a package transaction, which may have added these.
  Strings packages;
};

std::string state_text(const State& state);
State parse_state(std::string_view text, const std::string& origin);
std::string journal_text(const Journal& journal);
Journal parse_journal(std::string_view text, const std::string& origin);

}  // namespace clb
