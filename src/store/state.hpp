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
  // They are oldest first, without generation 0.
  std::vector<Generation> generations;
  // Build and run-time packages that we installed. They belong to no generation, and stay until a purge.
  Strings added_packages;
  // Run-time packages that were already there as dependencies, and that we marked as manually installed to
  // keep them from an autoremove.
  Strings shielded_packages;
  // Folders that we created, and remove once they are empty.
  Strings created_folders;

  // Returns null if there is no such generation. Generation 0 always exists.
  const Generation* find(int number) const;
  const Generation& active() const { return *find(current); }
  // Returns the store entries that any generation names.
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
  // The work is a switch from generation `from` to `target`. It is committed once the state names the target
  // as current. The next run undoes it if it was interrupted before that, and finishes it otherwise.
  int from = 0;
  std::optional<Generation> target;
  // Without a target, the work is a package transaction, which may have added these packages.
  Strings packages;
};

std::string state_text(const State& state);
State parse_state(std::string_view text, const std::string& origin);
std::string journal_text(const Journal& journal);
Journal parse_journal(std::string_view text, const std::string& origin);

}  // namespace clb
